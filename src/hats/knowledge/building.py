"""The four stages that make the crash graph from the tables (HATS, section III-B)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hats.knowledge.contract import load_contract
from hats.knowledge.graph import NUMBERS, QUALIFIERS, TEXTS, CrashGraph
from hats.knowledge.tables import Tables
from hats.scene.classes import ENTITY_CLASSES, MECHANISMS

BRIDGE_NAMES = {"CITYSCAPES": ENTITY_CLASSES, "MECHANISM": MECHANISMS}
UNLABELLED = "Not in the contract"
VEHICLE_KEY = ["YEAR", "CASEID", "VEHNO"]


def build_graph(tables: Tables) -> CrashGraph:
    """The same tables give the same graph, row for row."""
    nodes = pd.concat([*_record_nodes(tables), *_code_nodes(tables), *_bridge_nodes()], ignore_index=True)
    nodes = nodes.reindex(columns=TEXTS + NUMBERS).astype(dict.fromkeys(NUMBERS, float))
    nodes[TEXTS] = nodes[TEXTS].astype(object).where(nodes[TEXTS].notna(), "").astype(str)
    wiring = _Wiring(tables, nodes)
    _wire_structure(tables, wiring)
    _wire_causes(tables, wiring)
    _wire_bridges(wiring)
    return CrashGraph(nodes, wiring.edges())


def _record_nodes(tables: Tables) -> Iterator[pd.DataFrame]:
    for name, record in load_contract().records.items():
        rows = tables[record.table]
        key = rows.YEAR.astype(str).str.cat(rows[record.key].astype(str), sep="-")
        literals = {literal: rows[column] for literal, column in record.literals.items()}
        yield pd.DataFrame({"id": f"{name}:" + key, "type": name, "level": "record", "year": rows.YEAR, **literals})


def _code_nodes(tables: Tables) -> Iterator[pd.DataFrame]:
    for name, code_type in load_contract().codes.items():
        codes = sorted(set(tables[code_type.table][name].unique()) - {""}, key=lambda code: code.zfill(3))
        graded = name in ("CAIS", "VAIS", "MAIS", "DAMSEV")
        yield pd.DataFrame(
            {
                "id": f"{name}:{code}",
                "type": name,
                "level": code_type.level,
                "code": code,
                "label": code_type.labels.get(code, UNLABELLED),
                "severity": float(code) if graded and code in code_type.known else np.nan,
            }
            for code in codes
        )


def _bridge_nodes() -> Iterator[pd.DataFrame]:
    for bridge_type, names in BRIDGE_NAMES.items():
        ids = [f"{bridge_type}:{name}" for name in names]
        yield pd.DataFrame({"id": ids, "type": bridge_type, "level": "bridge", "code": names, "label": names})


class _Wiring:
    """Finds the nodes that rows of a table speak of, and gathers the edges between them. -1 is no node."""

    def __init__(self, tables: Tables, nodes: pd.DataFrame) -> None:
        self._contract = load_contract()
        self._rows_of = nodes.groupby("type").indices
        self._keys = {
            name: pd.MultiIndex.from_frame(tables[record.table][["YEAR", *record.key]])
            for name, record in self._contract.records.items()
        }
        self.by_id = {name: row for row, name in nodes.id[nodes.level != "record"].items()}
        self._parts: list[tuple[str, pd.DataFrame]] = []

    def find(
        self, node_type: str, rows: pd.DataFrame, key: list[str] | None = None, unknown: bool = False
    ) -> np.ndarray:
        if node_type in self._keys:
            wanted = pd.MultiIndex.from_frame(rows[["YEAR", *(key or self._contract.records[node_type].key)]])
            return np.append(self._rows_of.get(node_type, []), -1).astype(int)[
                self._keys[node_type].get_indexer(wanted)
            ]
        places, codes = pd.factorize(rows[node_type])
        unwanted = () if unknown else self._contract.codes[node_type].unknown
        found = [-1 if code in unwanted else self.by_id.get(f"{node_type}:{code}", -1) for code in codes]
        return np.array(found, dtype=int)[places]

    def add(self, relation: str, heads: np.ndarray, tails: np.ndarray, **qualifiers: object) -> None:
        edges = pd.DataFrame({"head": heads, "tail": tails, **qualifiers})
        self._parts.append((relation, edges[(heads >= 0) & (tails >= 0)].drop_duplicates(["head", "tail"])))

    def edges(self) -> pd.DataFrame:
        edges = pd.concat([part[["head", "tail"]] for _, part in self._parts], ignore_index=True)
        for name in ["relation", *QUALIFIERS]:
            columns = [
                part.get(name, pd.Series(relation if name == "relation" else "", part.index, dtype="category"))
                for relation, part in self._parts
                if len(part)
            ]
            edges[name] = pd.api.types.union_categoricals([column.astype("category") for column in columns])
        return edges.drop_duplicates(["head", "relation", "tail"], ignore_index=True)


def _wire_structure(tables: Tables, wiring: _Wiring) -> None:
    for name, relation in load_contract().structural.items():
        rows = tables[relation.table]
        tails = wiring.find(relation.tail, rows, relation.tail_key, relation.keep_unknown)
        qualifiers = {"plane": rows[relation.plane].to_numpy()} if relation.plane else {}
        wiring.add(name, wiring.find(relation.head, rows), tails, **qualifiers)


def _wire_causes(tables: Tables, wiring: _Wiring) -> None:
    causal, reports = load_contract().causal, _with_first_contacts(tables)
    crash, reporter = wiring.find("CRASH", reports), wiring.find("VEHICLE", reports)
    other = wiring.find("VEHICLE", reports, ["CASEID", "OTHER_VEHNO"])
    witness = reports.VEHNO.astype(str).to_numpy()
    causes = {role: wiring.find(code_type, reports) for role, code_type in causal.roles.items()}
    for role, cause in causes.items():
        wiring.add("LeadTo", cause, crash, role=role)
    for role, cause in causes.items():
        wiring.add("MakeCrashImminentFor", cause, reporter, role=role)
    for categories, implicated, qualifiers in (
        (causal.implicates_itself, reporter, {"source": "actor", "witness": witness}),
        (causal.implicates_other_vehicle, other, {"source": "victim", "witness": witness}),
        (causal.implicates_entity, wiring.find("OBJCONT", reports), {"source": "victim"}),  # one node for all crashes
    ):
        heads = np.where(reports.CRITCAT.isin(categories), implicated, -1)
        for role, cause in causes.items():
            wiring.add("ImplicatedBy", heads, cause, role=role, **qualifiers)


def _with_first_contacts(tables: Tables) -> pd.DataFrame:
    """Each vehicle, with the first other vehicle and the first moving entity that it touched."""
    events = tables["EVENT"]
    collisions = events.loc[events.OTHER_VEHNO > 0, [*VEHICLE_KEY, "EVENTNO", "OTHER_VEHNO"]]
    as_struck = collisions.rename(columns={"VEHNO": "OTHER_VEHNO", "OTHER_VEHNO": "VEHNO"})
    vehicles = pd.concat([collisions, as_struck]).sort_values("EVENTNO", kind="stable").drop_duplicates(VEHICLE_KEY)
    entities = events[events.OBJCONT.isin(load_contract().causal.moving_entities)].drop_duplicates(VEHICLE_KEY)
    reports = tables["GV"].merge(vehicles, "left", on=VEHICLE_KEY)
    reports = reports.merge(entities[[*VEHICLE_KEY, "OBJCONT"]], "left", on=VEHICLE_KEY)
    return reports.fillna({"OTHER_VEHNO": 0, "OBJCONT": ""}).astype({"OTHER_VEHNO": int})


def _wire_bridges(wiring: _Wiring) -> None:
    for bridge_type, relation in (("CITYSCAPES", "CorrespondsToClass"), ("MECHANISM", "CorrespondsToMechanism")):
        bridges = [bridge for bridge in load_contract().bridges if bridge.type == bridge_type]
        heads = np.array([wiring.by_id.get(f"{bridge.code_type}:{bridge.code}", -1) for bridge in bridges])
        tails = np.array([wiring.by_id[f"{bridge_type}:{bridge.name}"] for bridge in bridges])
        wiring.add(relation, heads, tails, match=[bridge.match for bridge in bridges])
