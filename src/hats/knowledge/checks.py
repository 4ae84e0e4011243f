"""Checks that the tables are whole, and that the graph says what they say (HATS, section III-B, stage II)."""

import pandas as pd

from hats.knowledge.contract import load_contract
from hats.knowledge.graph import CrashGraph
from hats.knowledge.tables import Tables, describe_key
from hats.scene.errors import InputError

CRASH_KEY, VEHICLE_KEY = ["YEAR", "CASEID"], ["YEAR", "CASEID", "VEHNO"]


def check_tables(tables: Tables) -> None:
    """The tables repeat one another in places, which shows rows that were lost."""
    crashes, vehicles, events, occupants = (tables[name] for name in ("CRASH", "GV", "EVENT", "OCC"))
    for table, rows in (
        ("OCC", occupants),
        ("EVENT", events),
        ("EVENT", events[events.OTHER_VEHNO > 0].assign(VEHNO=events.OTHER_VEHNO)),
    ):
        _refuse(rows.loc[~_among(rows, vehicles), VEHICLE_KEY], f"table {table} has a vehicle that table GV lacks")
    for table, column in (("GV", "VEHICLES"), ("EVENT", "EVENTS")):  # VEHICLES leaves out those that were parked
        present = tables[table].groupby(CRASH_KEY).size().reindex(pd.MultiIndex.from_frame(crashes[CRASH_KEY]))
        short = present.fillna(0).to_numpy() < crashes[column]
        _refuse(crashes.loc[short, CRASH_KEY], f"table {table} has fewer rows than CRASH's column {column} says")
    if len(occupants):
        injured = vehicles[vehicles.VAIS.isin(list("1234569"))]
        _refuse(
            injured.loc[~_among(injured, occupants), VEHICLE_KEY], "table OCC lacks the people injured in a vehicle"
        )


def _among(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    vehicles = pd.MultiIndex.from_frame(others[VEHICLE_KEY].drop_duplicates())
    return pd.Series(vehicles.get_indexer(pd.MultiIndex.from_frame(rows[VEHICLE_KEY].astype(int))) >= 0, rows.index)


def _refuse(keys: pd.DataFrame, fault: str) -> None:
    if len(keys):
        raise InputError(f"{fault}: {describe_key(keys)}, and {len(keys) - 1} more. Is a file cut short or filtered?")


def check_graph(graph: CrashGraph, tables: Tables) -> None:
    """Counts afresh from the tables, by another route than the wiring's."""
    contract, nodes = load_contract(), graph.nodes
    agrees = {"node ids": nodes.id.is_unique}
    for name, record in contract.records.items():
        agrees[name] = (nodes.type == name).sum() == len(tables[record.table])
    for name, relation in contract.structural.items():
        rows, pairs = tables[relation.table], graph.pairs(name)
        if relation.tail in contract.codes:
            unwanted = ["", *(() if relation.keep_unknown else contract.codes[relation.tail].unknown)]
            stated = rows[["YEAR", *contract.records[relation.head].key, relation.tail]].drop_duplicates()
            expected = stated[relation.tail].value_counts().drop(unwanted, errors="ignore").to_dict()
            agrees[name] = expected == {nodes.code[tail]: n for tail, n in pairs["tail"].value_counts().items()}
        elif relation.tail_key:
            stated = rows.loc[rows[relation.tail_key[-1]] > 0, [*VEHICLE_KEY, relation.tail_key[-1]]]
            agrees[name] = len(pairs) == len(stated.drop_duplicates())
        else:
            agrees[name] = pairs["tail"].is_unique and len(pairs) == len(rows)
    crash_of = pd.concat([graph.pairs("VehicleInvolved"), graph.pairs("OccupantInvolved")])
    crash_of = crash_of.drop_duplicates("tail").set_index("tail")["head"]
    for name in ("HasOccupant", "ContactWith"):
        pairs = graph.pairs(name)
        agrees[f"{name} within one crash"] = (pairs["head"].map(crash_of) == pairs["tail"].map(crash_of)).all()
    if faults := [name for name, holds in agrees.items() if not holds]:
        raise InputError(f"the graph does not agree with its tables in: {', '.join(faults)}")
