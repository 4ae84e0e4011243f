"""Edges as questions: given a head and a kind, which tail? Each is asked once, of the tails that it can have."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hats.knowledge.facts import RECORD_TYPES, Facts

MAX_SCORES = 4_000_000  # in one block, to bound memory


@dataclass(frozen=True)
class Queries:
    """Q distinct questions with the same C candidates, and the A asked edges that answer them."""

    heads: np.ndarray  # (Q,)
    kinds: np.ndarray  # (Q,)
    candidates: np.ndarray  # (C,) nodes
    rivals: np.ndarray  # (Q, C) whether the candidate is of a fitting type, and is no true answer
    edges: np.ndarray  # (A,) places in the asked facts' `both_ways`
    rows: np.ndarray  # (A,) each edge's question
    columns: np.ndarray  # (A,) and its tail among the candidates

    @property
    def asking(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What a scorer may know."""
        return self.heads, self.kinds, self.candidates


def queries_for(asked: Facts, known: Facts) -> Iterator[Queries]:
    """The asked edges in both directions. `known` includes them, and its answers are filtered from the rivals."""
    heads, kinds, tails = asked.both_ways
    # All the codes make one pool: they are few, and a few large products cost less than many small ones.
    pooled, first_code = asked.allowed.copy(), len(RECORD_TYPES)
    pooled[:, first_code:] = pooled[:, first_code:].any(axis=1, keepdims=True)
    pool_of_relation = np.packbits(pooled[:, : first_code + 1], axis=1)[:, 0]
    pool_of_edge = pool_of_relation[asked.kind_relations[kinds]]
    for pool in np.unique(pool_of_edge):
        edges = np.flatnonzero(pool_of_edge == pool)
        candidates = np.flatnonzero(pooled[np.argmax(pool_of_relation == pool), asked.types])
        fitting = asked.allowed[:, asked.types[candidates]]
        questions, rows = np.unique(kinds[edges] * len(asked.types) + heads[edges], return_inverse=True)
        block = max(MAX_SCORES // len(candidates), 1)
        for start in range(0, len(questions), block):
            block_kinds, block_heads = np.divmod(questions[start : start + block], len(asked.types))
            true = known.known_tails(block_heads, block_kinds)[:, candidates].toarray()
            inside = rows // block == start // block
            yield Queries(
                heads=block_heads,
                kinds=block_kinds,
                candidates=candidates,
                rivals=fitting[asked.kind_relations[block_kinds]] & ~true,
                edges=edges[inside],
                rows=rows[inside] - start,
                columns=np.searchsorted(candidates, tails[edges[inside]]),
            )
