"""Finds the tables in NHTSA's yearly downloads, and reads the wanted columns of one as text."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow
from pyarrow import csv

from hats.scene.errors import InputError

TABLES = ("CRASH", "GV", "EVENT", "OCC")
SUFFIXES = ("CSV", "SAS7BDAT")  # the first is read where both are there
MAX_TABLE_BYTES = 200_000_000  # NHTSA's largest is under 10 MB a year
MAX_DEPTH = 3  # of folders within a folder
HEADER = re.compile(r'(?i)(^|[,;\t|])[ "]*CASEID[ "]*([,;\t|]|$)')  # a title may stand above it

Place = Path | zipfile.Path


@dataclass(frozen=True)
class Download:
    """One folder of tables."""

    folder: Place
    files: dict[str, Place]  # by table


def find_downloads(paths: Sequence[Path]) -> list[Download]:
    """Each path is a year's folder or ZIP file, or a folder of those."""
    downloads = []
    for path in dict.fromkeys(path.resolve() for path in paths):
        if not path.exists():
            raise InputError(f"{path} does not exist")
        found = list(_downloads_in(path, MAX_DEPTH))
        if not found and (path.is_dir() or len(paths) == 1):
            raise InputError(f"{path} holds no CISS table: give a folder or ZIP file with {', '.join(TABLES)}")
        if not found:  # such as a manual, which a shell's * brings along
            logging.getLogger("hats").warning(
                "passed over %s, which is neither a folder nor a ZIP file of tables", path
            )
        downloads += found
    if not downloads:
        raise InputError(f"give the folder that holds the tables {', '.join(TABLES)}, not its files")
    return downloads


def _downloads_in(place: Place, depth: int) -> Iterator[Download]:
    if isinstance(place, Path) and place.suffix.lower() == ".zip" and place.is_file():
        try:
            place = zipfile.Path(place)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{place} is not a whole ZIP file: {error}") from error
    if not place.is_dir():
        return
    entries = sorted((entry for entry in place.iterdir() if not entry.name.startswith(".")), key=str)
    by_name: dict[str, Place] = {entry.name.upper(): entry for entry in entries}
    names = {
        table: f"{table}.{suffix}" for suffix in SUFFIXES[::-1] for table in TABLES if f"{table}.{suffix}" in by_name
    }
    if names:
        yield Download(place, {table: by_name[name] for table, name in names.items()})
    elif depth:
        for entry in entries:
            yield from _downloads_in(entry, depth - 1)


def read_columns(file: Place, wanted: Collection[str]) -> pd.DataFrame:
    """Those of the wanted columns that the file has, by their names in capitals, without its empty rows."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_TABLE_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{file} cannot be unpacked: {error}") from error
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_TABLE_BYTES // 10**6} MB a table")
    rows = (_read_csv if file.name.upper().endswith(".CSV") else _read_sas)(file, content, wanted)
    return rows[(rows != "").any(axis=1)].reset_index(drop=True)


def _read_csv(file: Place, content: bytes, wanted: Collection[str]) -> pd.DataFrame:
    text = content.decode("utf-8-sig", errors="replace")  # the columns that matter are ASCII
    lines = io.StringIO(text, newline=None)
    header = next((line for line in lines if HEADER.search(line)), None)
    if header is None:
        raise InputError(f"{file} has no column CASEID: it should be a CISS table, as CSV in UTF-8 or Windows-1252")
    separator = max(",;\t|", key=header.count)
    names = [name.strip('\n "').upper() for name in header.split(separator)]
    present = [name for name in names if name in wanted]
    if twice := [name for name in present if present.count(name) > 1]:
        raise InputError(f"{file} has two columns named {twice[0]}")
    try:
        table = csv.read_csv(
            io.BytesIO((lines.read() + "\n").encode()),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                invalid_row_handler=lambda row: "error" if row.text.strip(f"{separator} \t\x1a") else "skip",
            ),
            csv.ConvertOptions(include_columns=present, column_types=dict.fromkeys(present, pyarrow.string())),
        )
    except pyarrow.ArrowInvalid as error:
        raise InputError(f"{file} is damaged or cut short: {str(error)[:160]!r}") from error
    rows = table.to_pandas().apply(lambda column: column.str.strip())
    if separator != ",":  # as spreadsheets save where the decimal mark is a comma
        rows = rows.apply(lambda column: column.str.replace(",", "."))
    return rows


def _read_sas(file: Place, content: bytes, wanted: Collection[str]) -> pd.DataFrame:
    try:
        rows = pd.read_sas(io.BytesIO(content), format="sas7bdat", encoding="latin-1").rename(columns=str.upper)
    except Exception as error:  # pandas' parser has no error class of its own
        raise InputError(f"{file} is not a whole SAS table: {error!r}") from error
    rows = rows[[name for name in rows if name in wanted]]
    return rows.astype(str).where(rows.notna(), "").apply(lambda column: column.astype(str).str.strip())
