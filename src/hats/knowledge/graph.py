"""The crash graph, and the folder that holds one."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import csv

from hats.scene.errors import InputError

if TYPE_CHECKING:
    import networkx

FORMAT_VERSION = 1
QUALIFIERS = ["source", "role", "witness", "plane", "match"]
TEXTS = ["id", "type", "level", "code", "label", "manner", "vehicle_class", "role", "injury", "treatment"]
NUMBERS = ["year", "severity", "weight", "vehicles", "events", "month", "weekday", "hour"]

# Neo4j's importer reads a column's meaning from its header.
NODE_HEADERS = {name: name for name in TEXTS} | {"id": "id:ID", "type": ":LABEL"} | {n: f"{n}:double" for n in NUMBERS}
EDGE_HEADERS = {"head": ":START_ID", "relation": ":TYPE", "tail": ":END_ID"} | {name: name for name in QUALIFIERS}


@dataclass(frozen=True)
class CrashGraph:
    """`nodes` has the columns TEXTS ('' where absent) and NUMBERS (NaN where absent).

    `edges` has head and tail, which are row numbers of `nodes`, and relation and QUALIFIERS, which are categorical.
    No two edges have the same head, relation and tail.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame

    @property
    def years(self) -> list[int]:
        return sorted(self.nodes.year.dropna().astype(int).unique().tolist())

    def counts(self) -> dict[str, dict[str, int]]:
        """Of each node type and each edge type, in the order of building."""
        columns = {"nodes": self.nodes.type, "edges": self.edges.relation}
        return {
            part: {name: int(count) for name, count in column.value_counts()[list(column.unique())].items()}
            for part, column in columns.items()
        }

    def fingerprint(self) -> str:
        """Changes with any edge, and with their order."""
        return hashlib.sha256(pd.util.hash_pandas_object(self.triples(), index=False).to_numpy().tobytes()).hexdigest()

    def pairs(self, relation: str) -> pd.DataFrame:
        return self.edges.loc[self.edges.relation == relation, ["head", "tail"]]

    def triples(self) -> pd.DataFrame:
        """The edges, with their ends by id."""
        ids = pd.Index(self.nodes.id)
        ends = {end: pd.Categorical.from_codes(self.edges[end], ids) for end in ("head", "tail")}
        return self.edges.assign(**ends)[list(EDGE_HEADERS)]

    def to_networkx(self) -> "networkx.MultiDiGraph":
        import networkx

        graph = networkx.MultiDiGraph()
        for node in self.nodes.to_dict("records"):
            graph.add_node(node.pop("id"), **{name: value for name, value in node.items() if _present(value)})
        for head, relation, tail, *values in self.triples().itertuples(index=False):
            qualifiers = {name: value for name, value in zip(QUALIFIERS, values, strict=True) if value}
            graph.add_edge(head, tail, key=relation, relation=relation, **qualifiers)
        return graph

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        nodes = self.nodes[list(NODE_HEADERS)].replace("", None)  # to Neo4j, "" is a value
        _write(nodes.rename(columns=NODE_HEADERS), folder / "nodes.csv")
        triples = self.triples()
        for name in QUALIFIERS:
            triples[name] = triples[name].where(triples[name] != "")
        _write(triples.rename(columns=EDGE_HEADERS), folder / "edges.csv", quoting_style="none")
        summary = {"format_version": FORMAT_VERSION, "years": self.years, **self.counts()}
        (folder / "graph.json").write_text(json.dumps(summary, indent=1) + "\n")

    @staticmethod
    def load(folder: Path) -> "CrashGraph":
        if not (folder / "graph.json").is_file():
            raise InputError(f"{folder} is not a crash graph: make one with `hats kg build`")
        try:
            summary = json.loads((folder / "graph.json").read_bytes())
            if summary["format_version"] != FORMAT_VERSION:
                raise ValueError(f"its format is version {summary['format_version']}, not {FORMAT_VERSION}")
            nodes = _read(folder / "nodes.csv", NODE_HEADERS, pyarrow.string())
            edges = _read(folder / "edges.csv", EDGE_HEADERS, pyarrow.dictionary(pyarrow.int32(), pyarrow.string()))
            for end in ("head", "tail"):
                edges[end] = pd.Index(nodes.id).get_indexer(edges[end].cat.categories)[edges[end].cat.codes]
            graph = CrashGraph(nodes, edges)
            whole = graph.counts() == {part: summary[part] for part in ("nodes", "edges")}
            if not whole or np.any(edges[["head", "tail"]] < 0):
                raise ValueError("nodes.csv, edges.csv and graph.json do not agree")
        except (ValueError, KeyError, TypeError, pd.errors.InvalidIndexError) as error:
            raise InputError(f"{folder} is not a whole crash graph ({str(error)[:160]}): build it again") from error
        return graph


def _present(value: object) -> bool:
    return value != "" and not pd.isna(value)


def _write(rows: pd.DataFrame, path: Path, **options: str) -> None:
    table = pyarrow.Table.from_pandas(rows, preserve_index=False)
    with path.open("wb") as file:
        file.write(",".join(rows.columns).encode() + b"\n")
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, batch_size=2**16, **options))


def _read(path: Path, headers: dict[str, str], text: pyarrow.DataType) -> pd.DataFrame:
    types = {header: pyarrow.float64() if name in NUMBERS else text for name, header in headers.items()}
    table = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=types, include_columns=list(types)))
    return table.rename_columns(list(headers)).to_pandas()
