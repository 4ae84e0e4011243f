"""The crash graph as the arrays that the embedding works on, and its 8:1:1 split.

Records are crashes, vehicles and occupants. Every other node is a code. Relation r's reciprocal is r + len(relations).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from hats.knowledge.graph import QUALIFIERS, CrashGraph
from hats.scene.errors import InputError

TRAIN, VALIDATION, TEST = range(3)
SPLITS = ("train", "validation", "test")
REPEATED_BY = {
    "manner": "CollisionManner",
    "vehicle_class": "InstanceOf",
    "injury": "MostSevereInjury",
    "treatment": "TreatmentReceived",
}
"""Literals that say what an edge says. Each is shown only while its edge is."""
LITERALS = [*REPEATED_BY, "role", "label", "type", "level"]
NUMBER_COUNT = 7
RECORD_TYPES = ("CRASH", "VEHICLE", "OCCUPANT")  # types 0, 1 and 2
FARTHEST = 4  # edges between two records that are still tied
TIES = 15


@dataclass(frozen=True)
class Vocabulary:
    """What a model has a vector for. Position 0 of the first two is the empty one, whose vector is zero."""

    literals: list[str]  # as property=value, and the codes' ids
    qualifiers: list[str]  # as name=value
    relations: list[str]

    @staticmethod
    def of(graph: CrashGraph) -> "Vocabulary":
        literals = set(_literal_names(graph.nodes).ravel().tolist()) | {""}
        qualifiers = {f"{name}={value}" for name in QUALIFIERS for value in graph.edges[name].unique() if value}
        return Vocabulary(sorted(literals), ["", *sorted(qualifiers)], list(graph.edges.relation.unique()))


@dataclass(frozen=True)
class Facts:
    """N nodes and E edges. An edge's kind is its relation together with its qualifiers."""

    relations: list[str]
    types: np.ndarray  # (N,)
    identities: np.ndarray  # (N,) a code's place in the vocabulary; 0 for a record
    literals: np.ndarray  # (N, len(LITERALS))
    numbers: np.ndarray  # (N, NUMBER_COUNT); NaN but for crashes
    heads: np.ndarray  # (E,)
    kinds: np.ndarray  # (E,)
    tails: np.ndarray  # (E,)
    kind_relations: np.ndarray  # (2K,) rising; kind k's reciprocal is k + K
    kind_qualifiers: np.ndarray  # (2K, len(QUALIFIERS))
    allowed: np.ndarray  # (2R, types): whether a relation can have a tail of a type

    @staticmethod
    def of(graph: CrashGraph, vocabulary: Vocabulary) -> "Facts":
        nodes, edges, count = graph.nodes, graph.edges, len(vocabulary.relations)
        if strange := set(edges.relation.unique()) - set(vocabulary.relations):
            raise InputError(f"the model was trained on a graph without the relation {min(strange)}")
        relations = edges.relation.cat.set_categories(vocabulary.relations).cat.codes.to_numpy(int)
        by_kind = edges[QUALIFIERS].assign(relation=relations).groupby(["relation", *QUALIFIERS], observed=True)
        kinds = by_kind.size().index.to_frame(index=False)
        qualifiers = [_places(f"{name}=" + kinds[name].astype(str), vocabulary.qualifiers) for name in QUALIFIERS]
        types = pd.Index([*RECORD_TYPES, *nodes.type.unique()]).unique().get_indexer(nodes.type)
        heads, tails = edges["head"].to_numpy(), edges["tail"].to_numpy()
        allowed = np.zeros((2 * count, types.max() + 1), bool)
        allowed[relations, types[tails]] = allowed[relations + count, types[heads]] = True
        literals = _places(_literal_names(nodes).ravel(), vocabulary.literals).reshape(len(nodes), -1)
        return Facts(
            relations=vocabulary.relations,
            types=types,
            identities=literals[:, 0],
            literals=literals[:, 1:],
            numbers=_numbers(nodes),
            heads=heads,
            kinds=by_kind.ngroup().to_numpy(),
            tails=tails,
            kind_relations=np.concatenate([kinds.relation, kinds.relation + count]),
            kind_qualifiers=np.tile(np.stack(qualifiers, axis=1), (2, 1)),
            allowed=allowed,
        )

    @property
    def is_record(self) -> np.ndarray:
        return self.types < len(RECORD_TYPES)

    def with_edges(self, chosen: np.ndarray) -> "Facts":
        return replace(self, heads=self.heads[chosen], kinds=self.kinds[chosen], tails=self.tails[chosen])

    def part(self, nodes: np.ndarray, edges: np.ndarray) -> "Facts":
        """These nodes, numbered afresh, and these edges between them."""
        number = np.empty(len(self.types), int)
        number[nodes] = np.arange(len(nodes))
        columns = {name: getattr(self, name)[nodes] for name in ("types", "identities", "literals", "numbers")}
        heads, tails = number[self.heads[edges]], number[self.tails[edges]]
        return replace(self, **columns, heads=heads, kinds=self.kinds[edges], tails=tails)

    def of_relation(self, name: str) -> np.ndarray:
        """(E,) whether each edge is of it."""
        return self.kind_relations[self.kinds] == (self.relations.index(name) if name in self.relations else -1)

    @cached_property
    def both_ways(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Heads, kinds and tails, each (2E,): the edges, then their reciprocals."""
        kinds = np.concatenate([self.kinds, self.kinds + len(self.kind_relations) // 2])
        return np.concatenate([self.heads, self.tails]), kinds, np.concatenate([self.tails, self.heads])

    def shown_literals(self) -> np.ndarray:
        literals = self.literals.copy()
        for column, relation in enumerate(REPEATED_BY.values()):
            shown = np.zeros(len(literals), bool)
            shown[self.heads[self.of_relation(relation)]] = True
            literals[~shown, column] = 0
        return literals

    def links(self, to_records: bool) -> sparse.csr_matrix:
        """(N, N) true where an edge, in either direction, joins a record to a record, or else to a code."""
        heads, _, tails = self.both_ways
        joins = self.is_record[heads] & (self.is_record[tails] == to_records)
        return sparse.csr_matrix((joins[joins], (heads[joins], tails[joins])), shape=(len(self.types),) * 2)

    @cached_property
    def ties(self) -> sparse.csr_matrix:
        """(N, N) how two nodes are already connected, from 1 to TIES; 0 where they are not.

        Between records, it counts down from FARTHEST + 1 with each edge on the way. Between a record and a code, its
        bits say who has the code: the record itself, and a crash, a vehicle or an occupant that is tied to it.
        """
        itself = sparse.diags(self.is_record, format="csr", dtype=bool)
        step, reach = itself + self.links(to_records=True), [itself]
        for _ in range(FARTHEST):
            reach.append(reach[-1] @ step)
        others, has = reach[-1] > itself, self.links(to_records=False)
        with_codes = has.astype(np.int8)
        for record_type in range(len(RECORD_TYPES)):
            of_type = sparse.diags(self.types == record_type, format="csr", dtype=bool)
            with_codes += (others @ of_type @ has) * np.int8(2 << record_type)
        return sum(reach, with_codes + with_codes.T)

    def known_tails(self, heads: np.ndarray, kinds: np.ndarray) -> sparse.csr_matrix:
        """(Q, N) true for the tails that these facts give each query, whatever their qualifiers."""
        return self._tails_by_query[heads * len(self.allowed) + self.kind_relations[kinds]]

    @cached_property
    def _tails_by_query(self) -> sparse.csr_matrix:
        heads, kinds, tails = self.both_ways
        rows, count = heads * len(self.allowed) + self.kind_relations[kinds], len(self.types)
        return sparse.csr_matrix((np.ones(len(rows), bool), (rows, tails)), shape=(count * len(self.allowed), count))


def split_edges(count: int, seed: int) -> np.ndarray:
    """(E,) TRAIN, VALIDATION or TEST for each edge, at random and 8:1:1."""
    tenth = np.random.default_rng(seed).permutation(count) * 10 // count
    return np.maximum(tenth - 7, TRAIN)


def _literal_names(nodes: pd.DataFrame) -> np.ndarray:
    """(N, 1 + len(LITERALS)): a code's id, then each literal."""
    columns = [(f"{name}=" + nodes[name]).where(nodes[name] != "", "") for name in LITERALS]
    return np.stack([nodes.id.where(nodes.level != "record", ""), *columns], axis=1)


def _places(names: np.ndarray | pd.Series, vocabulary: list[str]) -> np.ndarray:
    return np.maximum(pd.Index(vocabulary).get_indexer(names), 0)


def _numbers(nodes: pd.DataFrame) -> np.ndarray:
    """The paper's five, with the hour and the month as points on a circle. What is unknown is 0."""
    day, year = 2 * np.pi * nodes.hour / 24, 2 * np.pi * nodes.month / 12
    weekday = (nodes.weekday.where(nodes.weekday <= 7) - 4) / 3
    columns = [np.log2(nodes.vehicles.clip(1)), np.log2(nodes.events.clip(1)), weekday]
    numbers = np.nan_to_num(np.stack([*columns, 2 * np.cos(day), 2 * np.sin(day), np.cos(year), np.sin(year)], axis=1))
    return np.where((nodes.type == "CRASH").to_numpy()[:, None], numbers, np.nan).astype(np.float32)
