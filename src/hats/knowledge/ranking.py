"""Filtered ranks of held-out edges, for any way of scoring, and the frequency count as one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hats.knowledge.facts import Facts
from hats.knowledge.queries import MAX_SCORES, queries_for

Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Heads (Q,), kinds (Q,) and candidates (C,) → scores (Q, C), higher for likelier."""


@dataclass(frozen=True)
class Figures:
    """In per cent."""

    mrr: float
    hits_at_1: float
    hits_at_10: float

    @staticmethod
    def of(ranks: np.ndarray) -> "Figures":
        return Figures(*(100 * float(np.mean(hits)) for hits in (1 / ranks, ranks <= 1, ranks <= 10)))


def rank(scorer: Scorer, asked: Facts, known: Facts) -> np.ndarray:
    """(2, E) the rank of each asked edge's object, then of its subject. A tie gets the middle of its places."""
    ranks = np.empty(2 * len(asked.heads))
    for queries in queries_for(asked, known):
        scores = np.nan_to_num(scorer(*queries.asking))  # a model that has diverged ties, and never wins
        true = scores[queries.rows, queries.columns, None]
        scores = np.where(queries.rivals, scores, -np.inf)
        for chosen in np.array_split(np.arange(len(true)), 1 + len(true) * scores.shape[1] // MAX_SCORES):
            rivals = scores[queries.rows[chosen]]
            ahead = np.count_nonzero(rivals > true[chosen], axis=1) + np.count_nonzero(rivals >= true[chosen], axis=1)
            ranks[queries.edges[chosen]] = 1 + ahead / 2
    return ranks.reshape(2, -1)


def by_task(ranks: np.ndarray) -> dict[str, Figures]:
    """The paper's triplet figure is the mean of the other two."""
    return {"object": Figures.of(ranks[0]), "subject": Figures.of(ranks[1]), "triplet": Figures.of(ranks)}


def frequency_scorer(training: Facts) -> Scorer:
    """Scores a tail by how often the relation has it in training, with the same qualifiers."""
    _, kinds, tails = training.both_ways
    shape = len(training.kind_relations), len(training.types)
    counts = sparse.csr_matrix((np.ones(len(kinds), np.float32), (kinds, tails)), shape=shape)
    return lambda _, asked_kinds, candidates: counts[asked_kinds][:, candidates].toarray()
