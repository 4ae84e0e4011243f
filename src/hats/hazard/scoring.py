"""Scores judgements against labels: the figures of labels/README.md, and the HATS paper's Tables III to VI."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from hats.hazard.examples import Truth
from hats.hazard.judgement import Judgement
from hats.scene.classes import SEVERITIES

HEADS = ("mechanism", "side", "severity")
INFO, CAUTION, IMMINENT = (SEVERITIES.index(name) for name in ("info", "caution", "imminent"))
Figures = dict[str, float]


@dataclass(frozen=True)
class Case:
    truth: Truth
    judgement: Judgement

    @property
    def shown(self) -> NDArray[np.int64]:
        """Each id's severity, or -1 for an irrelevant one."""
        return np.where(self.judgement.relevant, self.judgement.severity.argmax(axis=1), -1)

    @property
    def labelled(self) -> NDArray[np.int64]:
        """Each id's gravest label, or -1."""
        severities = np.full(len(self.truth.unoffered), -1)
        np.maximum.at(severities, self.truth.entities, self.truth.relations[:, 2])
        severities[0] = -1
        return severities

    @property
    def scored(self) -> NDArray[np.int64]:
        """The ids that can be right or wrong."""
        return np.flatnonzero(~self.truth.unoffered[1:] | (self.labelled[1:] >= 0)) + 1

    def ranks(self, head: int) -> NDArray[np.float64]:
        """Where each label's value comes in its entity's chances, from 1; infinite for a label that is missed."""
        chances = getattr(self.judgement, HEADS[head])[self.truth.entities]
        right = chances[np.arange(len(chances)), self.truth.relations[:, head]]
        return np.where(
            self.judgement.relevant[self.truth.entities], (chances > right[:, None]).sum(axis=1) + 1, np.inf
        )


def _share(flags: NDArray | Sequence[float]) -> float:
    return 100 * float(np.mean(flags)) if len(flags) else float("nan")


def _mean_share(flags: NDArray, groups: NDArray) -> float:
    return _share([flags[groups == group].mean() for group in np.unique(groups)])


def classification(cases: Sequence[Case], least: int) -> Figures:
    """Table V, for entities of severity `least` or graver. AUC and MAE count a label with no entity at chance 0."""
    found, alarms, truths, chances = [], 0, [], []
    for case in cases:
        wanted, scored = case.truth.entities[case.truth.relations[:, 2] >= least], case.scored
        found.append(case.shown[wanted] >= least)
        alarms += np.count_nonzero((case.shown[scored] >= least) & (case.labelled[scored] < least))
        chance = case.judgement.relevance * case.judgement.severity[:, least:].sum(axis=1)
        truths += [case.labelled[scored] >= least, np.ones(np.count_nonzero(wanted == 0), bool)]
        chances += [chance[scored], np.zeros(np.count_nonzero(wanted == 0))]
    hit, truth, chance = (np.concatenate(part) for part in (found, truths, chances))
    hits, positives = hit.sum(), truth.sum()
    pairs_won = rankdata(chance)[truth].sum() - positives * (positives + 1) / 2
    return {
        "P": 100 * hits / max(hits + alarms, 1),
        "R": _share(hit),
        "F1": 200 * hits / max(hits + alarms + len(hit), 1),
        "AUC": 100 * pairs_won / max(positives * (len(truth) - positives), 1),
        "MAE": float(np.mean((chance > 0.5) != truth)),
    }


def headline(cases: Sequence[Case]) -> Figures:
    figures = {"relevance F1": classification(cases, 0)["F1"], "prominence F1": classification(cases, INFO)["F1"]}
    for head, name in enumerate(HEADS):
        ranks = np.concatenate([case.ranks(head) for case in cases])
        figures[name] = _share(ranks[np.isfinite(ranks)] == 1)
    warned = [case.shown[case.truth.entities[case.truth.relations[:, 2] == IMMINENT]] >= CAUTION for case in cases]
    return figures | {"warned": _share(np.concatenate(warned))}


def retrieval(cases: Sequence[Case], head: int) -> Figures:
    """Table VI for one head. A missed label is wrong at every K."""
    ranks = np.concatenate([case.ranks(head) for case in cases])
    values = np.concatenate([case.truth.relations[:, head] for case in cases])
    return {
        name: figure
        for k in (1, 2, 3)
        for name, figure in ((f"R@{k}", _share(ranks <= k)), (f"mR@{k}", _mean_share(ranks <= k, values)))
    }


def prioritisation(cases: Sequence[Case]) -> Figures:
    """Table III, over frames with a label. MRR looks for the frame's gravest; NDCG gains 1 to 4 by severity."""
    figures: dict[str, list[float]] = {f"{name}@{k}": [] for name in ("mAP", "MRR", "NDCG") for k in (3, 5, 10)}
    for case in (case for case in cases if len(case.truth.relations)):
        order = case.scored[np.argsort(-case.judgement.priority[case.scored], kind="stable")]
        ideal = np.sort(case.truth.relations[:, 2] + 1)[::-1]
        for k in (3, 5, 10):
            gains = case.labelled[order[:k]] + 1
            places = np.arange(1, len(gains) + 1)
            figures[f"mAP@{k}"].append((np.cumsum(gains > 0) / places)[gains > 0].sum() / len(ideal[:k]))
            figures[f"MRR@{k}"].append(((gains == ideal[0]) / places).max(initial=0))
            found, best = (values @ (1 / np.log2(np.arange(len(values)) + 2)) for values in (gains, ideal[:k]))
            figures[f"NDCG@{k}"].append(found / best)
    return {name: _share(values) for name, values in figures.items()}


def scene_graph_detection(cases: Sequence[Case]) -> Figures:
    """Table IV. Each entity offers three triplets, one a head, and counts only if its mask overlaps by over half."""
    places, predicates = [], []
    for case in cases:
        truth, scored = case.truth, case.scored
        chances = [getattr(case.judgement, name) for name in HEADS]
        scores = np.column_stack([case.judgement.relevance * chance.max(axis=1) for chance in chances])
        place = np.full(scores.shape, np.inf)
        place[scored] = rankdata(-scores[scored], "ordinal").reshape(-1, len(HEADS))
        right = np.column_stack([chance.argmax(axis=1) for chance in chances])[truth.entities] == truth.relations
        places.append(np.where(right & truth.well_masked[:, None], place[truth.entities], np.inf).ravel())
        predicates.append((truth.relations * len(HEADS) + np.arange(len(HEADS))).ravel())
    figures = {}
    for k in (20, 30, 50):
        figures[f"R@{k}"] = _share([float(np.mean(frame <= k)) for frame in places if len(frame)])
        figures[f"mR@{k}"] = _mean_share(np.concatenate(places) <= k, np.concatenate(predicates))
    return figures
