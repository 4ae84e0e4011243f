"""The columns of a tracks CSV, however it was saved: any separator, order, letter case or unit, under any title."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from hats.scene.errors import InputError

REQUIRED = ("t", "id", "class", "x", "y", "length", "width", "yaw")
_ALIASES = {
    "t": "time timestamp stamp", "id": "trackid objectid", "class": "label type category classname",
    "x": "", "y": "", "z": "", "length": "l", "width": "w", "height": "h", "yaw": "heading", "action": "",
}  # fmt: skip
_COLUMN_OF = {alias: name for name, aliases in _ALIASES.items() for alias in (name, *aliases.split())}
_TIMES = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_ANGLES = {"rad": 1.0, "radians": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180, "°": math.pi / 180}
_LENGTHS = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
_TITLE_LINES = 100
_BLOCK, _LONGEST_LINE = 1 << 20, 1 << 16  # characters
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NO_VALUE = r"(?i)^([+-]?(nan|inf|infinity)|#?n/?a|null|none|-|)$"


def _heading(cell: str) -> tuple[str, str, str]:
    """The column, its spelling and its unit, from a cell such as `Time (ms)` or `yaw_deg`."""
    text = cell.strip(" #\"'\xa0").lower()
    parts = re.fullmatch(r"(.*?)\s*[(\[](.*)[)\]]|(.*)[_ ](\w+)", text)
    for spelling, unit in [(text, ""), *([(parts[1] or parts[3], parts[2] or parts[4])] if parts else [])]:
        spelling = re.sub(r"[\s_-]", "", spelling or "")
        if spelling in _COLUMN_OF and (not unit or (parts and parts[2]) or unit in _TIMES | _ANGLES | _LENGTHS):
            return _COLUMN_OF[spelling], spelling, unit or ""
    return "", "", ""


class CsvTable:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path = path
        self.units: dict[str, str] = {}
        """The columns that the file has, each with the unit that its heading states."""
        self._warn = warn
        self._header_line, self._separator, cells = self._find_header()
        self._names = [f"unused {place}" for place in range(len(cells))]
        headings = [_heading(cell) for cell in cells]
        for name in _ALIASES:
            places = [place for place, heading in enumerate(headings) if heading[0] == name]
            places = [place for place in places if headings[place][1] == name] or places
            if len(places) > 1:
                raise InputError(f"{path}: {' and '.join(cells[place] for place in places)} could each be {name}")
            if places:
                self._names[places[0]], self.units[name] = name, headings[places[0]][2].strip()

    def _find_header(self) -> tuple[int, str, list[str]]:
        with self._open() as file:
            lines = list(islice(iter(lambda: file.readline(_LONGEST_LINE), ""), _TITLE_LINES))
        if any("\0" in line for line in lines):
            raise InputError(f"{self.path} is not UTF-8 text: save it as CSV UTF-8")
        missing = list(REQUIRED)
        for number, line in enumerate(lines, 1):
            for separator in ",;\t| ":
                cells = next(csv.reader([line.rstrip("\n")], delimiter=separator), [])
                found = {_heading(cell)[0] for cell in cells}
                missing = min(missing, [name for name in REQUIRED if name not in found], key=len)
                if not missing:
                    return number, separator, cells
        raise InputError(
            f"{self.path} has no column {', '.join(missing)}: a tracks CSV has the header "
            "t,id,class,x,y,z,length,width,height,yaw"
        )

    def _open(self) -> TextIO:
        return self.path.open(encoding="utf-8-sig", errors="backslashreplace")

    def batches(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """The columns as text, a block of the file at a time."""
        options = (
            pyarrow.csv.ReadOptions(use_threads=False, block_size=16 * _BLOCK, column_names=self._names),
            pyarrow.csv.ParseOptions(delimiter=self._separator, invalid_row_handler=self._skip),
            pyarrow.csv.ConvertOptions(include_columns=columns, column_types=dict.fromkeys(columns, pa.string())),
        )
        with self._open() as file:
            for _ in range(self._header_line):
                file.readline(_LONGEST_LINE)
            while text := file.read(_BLOCK) + file.readline(_LONGEST_LINE):
                try:
                    yield from pyarrow.csv.read_csv(pa.py_buffer(text.encode()), *options).to_batches()
                except pa.ArrowInvalid as error:
                    raise InputError(f"{self.path} cannot be read: {str(error)[:200]}") from None

    def _skip(self, row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t{self._separator}") and not row.text.lstrip().startswith("#"):
            self._warn(f"{self.path}: rows of {row.actual_columns} cells, not {row.expected_columns}, are left out")
        return "skip"

    def numbers(self, batch: pa.RecordBatch, name: str) -> NDArray[np.float64]:
        """A column in seconds, metres or radians, with NaN for what is absent."""
        if name not in self.units:
            return np.full(len(batch), np.nan)
        scales = {"t": _TIMES, "yaw": _ANGLES}.get(name, _LENGTHS)
        if (unit := self.units[name]) and unit not in scales:
            raise InputError(f"{self.path}: {name} is in {unit}; it can be in {', '.join(scales)}")
        try:
            numbers = _array(batch[name].cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:
            numbers = self._untidy_numbers(batch[name], name)
        return numbers * scales.get(unit, 1.0)

    def _untidy_numbers(self, cells: pa.Array, name: str) -> NDArray[np.float64]:
        text = pc.replace_substring(
            pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[\\s'’\"]", ""), "−", "-"
        )
        text = pc.replace_substring_regex(text, r",(\d{3})(?:,(\d{3}))?(?:,(\d{3}))?\.", r"\1\2\3.")
        text = pc.replace_substring_regex(text, r"\.(\d{3})(?:\.(\d{3}))?(?:\.(\d{3}))?,", r"\1\2\3,")
        text = pc.replace_substring(text, ",", ".")
        sound = pc.match_substring_regex(text, _NUMBER)
        for cell in cells.filter(pc.invert(pc.or_(sound, pc.match_substring_regex(text, _NO_VALUE)))).unique()[:3]:
            if _heading(cell.as_py())[0] != name:  # files joined end to end repeat their header
                self._warn(f"{self.path}: {name} is {cell.as_py()[:40]!r} in a row, which is not a number")
        numbers = np.full(len(cells), np.nan)
        numbers[_array(sound.cast(pa.uint8()), np.bool_)] = _array(text.filter(sound).cast(pa.float64()), np.float64)
        return numbers


def _array(values: pa.Array, dtype: type) -> NDArray:
    """Arrow's own conversions import pandas, which takes longer than reading most files."""
    return np.frombuffer(values.buffers()[1] or b"", dtype, len(values))


def words(column: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """A column's different texts, and each row's place among them."""
    coded = column.dictionary_encode()
    texts = [text.strip().strip('"') for text in coded.dictionary.to_pylist()]
    return texts, _array(coded.indices, np.int32)
