"""Decodes the downloads into four clean tables: whole-number keys, codes as text, and each row once."""

import re
from collections.abc import Callable, Sequence
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd

from hats.knowledge.contract import load_contract
from hats.knowledge.download import TABLES, Download, Place, find_downloads, read_columns
from hats.scene.errors import InputError

Tables = dict[str, pd.DataFrame]
"""By name. Each has a column YEAR, and an empty code is ''."""

KEYS = {
    "CRASH": ["CASEID"],
    "GV": ["CASEID", "VEHNO"],
    "EVENT": ["CASEID", "EVENTNO"],
    "OCC": ["CASEID", "VEHNO", "OCCNO"],
}
LAST_VEHICLE_CODE, LAST_NON_COLLISION_CODE = 30, 39  # of OBJCONT
NON_MOTORIST_CLASS = "7"  # of OBJCLASS, from 2024, when OBJCONT is that person's number
JUNCTION_BY_LOCATION = {  # RELJCT2 to RELTOJUNCT, which it replaces from 2024
    "": "", "1": "0", "2": "2", "3": "2", "4": "3", "8": "3", "5": "1", "17": "1", "18": "1", "19": "1", "20": "1",
    "98": "9", "99": "9",
}  # fmt: skip
OTHER_JUNCTION, INTERCHANGE = "4", "1"


def whole_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}(\.0{0,2})?", text):
        raise ValueError("a whole number")
    return int(float(text))


def code(text: str) -> str:
    if text in ("", ".", "NA"):  # how SAS and R write a blank
        return ""
    if re.fullmatch(r"[A-Za-z]", text):
        return text.upper()
    if not re.fullmatch(r"[0-9]{1,3}(\.0*)?", text):
        raise ValueError("one of NHTSA's codes")
    return str(int(float(text)))


def case_weight(text: str) -> float:
    if not re.fullmatch(r"[0-9]+\.?[0-9]*([eE][-+]?[0-9]+)?", text) or not 0 < float(text) < 1e9:
        raise ValueError("a positive number without a thousands separator")
    return round(float(text), 6)  # so that a year's CSV and SAS files agree


def hour_of_day(text: str) -> float:
    if text in ("", "."):
        return nan
    if not (time := re.fullmatch(r"(?i)([0-9]{1,2}):([0-9]{2})(?::[0-9]{2})? *([AP]M)?", text)):
        raise ValueError("a time such as 17:45")
    hour, minute = int(time[1]), int(time[2])
    if time[3]:
        hour = hour % 12 + 12 * (time[3].upper() == "PM")
    return round(hour + minute % 99 / 60, 3) if hour < 24 else nan  # 99 is unknown


WHOLE_NUMBERS = ("CASEID", "VEHNO", "VEHNUM", "OCCNO", "EVENTNO", "OBJCONT", "CRASHYEAR", "CRASHMONTH", "DAYOFWEEK")
DECODERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys((*WHOLE_NUMBERS, "VEHICLES", "EVENTS"), whole_number),
    "CASEWGT": case_weight,
    "CRASHTIME": hour_of_day,
}


def read_tables(paths: Sequence[Path], occupants: bool = True) -> Tables:
    """All years under the paths. A year that is given twice counts once."""
    years = [_read_download(download, occupants) for download in find_downloads(paths)]
    tables = {}
    for name in TABLES:
        key = ["YEAR", *KEYS[name]]
        rows = pd.concat([year[name] for year in years]).drop_duplicates().sort_values(key, ignore_index=True)
        if len(clashes := rows.loc[rows.duplicated(key), key]):
            raise InputError(f"table {name} has two different rows for {describe_key(clashes)}")
        tables[name] = rows
    return tables


def describe_key(keys: pd.DataFrame) -> str:
    """The first row, for a message."""
    return ", ".join(f"{column} {value}" for column, value in keys.iloc[0].items())


def needed_columns(table: str) -> list[str]:
    contract = load_contract()
    columns = KEYS[table] + {"CRASH": ["CRASHYEAR"], "EVENT": ["VEHNUM"]}.get(table, [])
    columns += [name for name, entry in contract.codes.items() if entry.table == table and name != "CONSEQ"]
    columns += [name for entry in contract.records.values() if entry.table == table for name in entry.literals.values()]
    columns += [entry.plane for entry in contract.structural.values() if entry.table == table and entry.plane]
    return list(dict.fromkeys(columns))


def _read_download(download: Download, occupants: bool) -> Tables:
    tables = {}
    for name in TABLES:
        if name == "OCC" and not occupants:
            blank = {column: int if column in DECODERS else str for column in needed_columns(name)}
            tables[name] = pd.DataFrame(columns=list(blank)).astype(blank)
        elif name in download.files:
            tables[name] = _read_table(download.files[name], name)
        else:
            advice = "; --without-occupants builds the graph without it" if name == "OCC" else ""
            raise InputError(f"{download.folder} has no table {name} ({name}.csv or {name}.sas7bdat){advice}")
    crashes = tables["CRASH"].drop_duplicates("CASEID").set_index("CASEID")
    for name, rows in tables.items():
        if len(strays := rows.loc[~rows.CASEID.isin(crashes.index), ["CASEID"]]):
            raise InputError(f"{download.files[name]} has {describe_key(strays)}, which table CRASH lacks")
        rows["YEAR"] = rows.CASEID.map(crashes.CRASHYEAR).astype(int)
    return tables


def _read_table(file: Place, table: str) -> pd.DataFrame:
    needed = needed_columns(table)
    text = read_columns(file, {*needed, "RELJCT1", "RELJCT2", "OBJCLASS"})
    rows = pd.DataFrame({column: _decode(file, column, text[column]) for column in text})
    if "RELTOJUNCT" not in rows and {"RELJCT1", "RELJCT2"} <= set(rows):
        junction = rows.RELJCT2.map(JUNCTION_BY_LOCATION).fillna(OTHER_JUNCTION)
        rows["RELTOJUNCT"] = junction.mask(rows.RELJCT1 == "1", INTERCHANGE)
    if missing := [column for column in needed if column not in rows]:
        raise InputError(f"{file} has no column {', '.join(missing)}")
    if rows.empty:
        raise InputError(f"{file} has no rows")
    return _split_contacts(rows) if table == "EVENT" else rows[needed].copy()


def _decode(file: Place, column: str, text: pd.Series) -> np.ndarray:
    """Decodes each distinct value once."""
    places, distinct = pd.factorize(text)
    decoded = []
    for value in distinct:
        try:
            decoded.append(DECODERS.get(column, code)(value))
        except ValueError as expected:
            row = int(np.argmax(places == len(decoded))) + 1
            raise InputError(f"{file}, row {row}: {column} is {value[:40]!r}, but should be {expected}") from None
    return np.array(decoded, dtype=None if column in DECODERS else object)[places]


def _split_contacts(events: pd.DataFrame) -> pd.DataFrame:
    """OBJCONT holds three things: another vehicle's number, a non-collision consequence, or an object."""
    number = events.OBJCONT
    non_motorist = (events.get("OBJCLASS", "") == NON_MOTORIST_CLASS) & (number <= LAST_VEHICLE_CODE)
    return events[["CASEID", "EVENTNO", "GAD1"]].assign(
        VEHNO=events.VEHNUM,
        OTHER_VEHNO=number.where((number <= LAST_VEHICLE_CODE) & ~non_motorist, 0),
        CONSEQ=number.astype(str).where(number.between(LAST_VEHICLE_CODE + 1, LAST_NON_COLLISION_CODE), ""),
        OBJCONT=number.astype(str).where(number > LAST_NON_COLLISION_CODE, "").mask(non_motorist, "NM"),
    )
