"""The paper's tables of recall and precision, and what they lack: false acceptance and AUROC."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from hats.explain.paper_method import Classifiers
from hats.explain.paper_training import Chains


@dataclass(frozen=True)
class Scores:
    recall: float
    precision: float  # among all manoeuvres' chains; on the manoeuvre's own, as in the paper, it is 1 by construction
    false_acceptance: float  # the share of the other manoeuvres' chains that are affirmed
    auroc: float

    def __str__(self) -> str:
        shares = (self.recall, self.precision, self.false_acceptance)
        return " / ".join([*(f"{100 * share:.0f}" for share in shares), f"{self.auroc:.2f}"])


def scores_of(classifiers: Classifiers, held_out: Chains) -> dict[str, Scores]:
    """For each manoeuvre in `held_out`, which needs two or more."""
    features = np.concatenate(list(held_out.values()))
    labels = np.repeat(list(held_out), [len(rows) for rows in held_out.values()])
    found = {}
    for manoeuvre in held_out:
        (scores, affirmed), own = classifiers.judge(features, manoeuvre), labels == manoeuvre
        precision = own[affirmed].sum() / max(affirmed.sum(), 1)
        found[manoeuvre] = Scores(affirmed[own].mean(), precision, affirmed[~own].mean(), roc_auc_score(own, scores))
    return found
