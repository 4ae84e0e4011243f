"""The paper's method: a scikit-learn classifier scores each of the actor's chains for an action."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.explain.method import Ranking
from hats.explain.relation_chain import chain_features, chain_frames
from hats.explain.viewpoint import Viewpoint
from hats.qxg.graph import QxgGraph
from hats.scene.errors import InputError

MANOEUVRES = ("cruise", "accelerate", "stop", "right", "left", "decelerate")
"""The paper's five actions, and the braking that it counts as accelerating."""

MOST_NAMED = 3


def manoeuvre_of(action: str, steering: str) -> str:
    """As in the paper, a frame has one label, and steering comes first."""
    return action if steering == "straight" or action == "stop" else steering


@dataclass(frozen=True)
class Classifiers:
    """Either one multi-class estimator, or a one-class estimator for each manoeuvre that training saw."""

    calculi: tuple[str, ...]
    estimators: Any

    def judge(self, features: NDArray[np.float32], manoeuvre: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Each chain's score from 0 to 1, and whether the classifier affirms the manoeuvre for it."""
        one_class = isinstance(self.estimators, dict)
        known = list(self.estimators if one_class else self.estimators.classes_)
        if manoeuvre not in known or not len(features):
            return np.zeros(len(features)), np.zeros(len(features), np.bool_)
        if one_class:
            margin = self.estimators[manoeuvre].decision_function(features)
            return 0.5 + 0.5 * margin / (1 + np.abs(margin)), margin >= 0
        if hasattr(self.estimators, "predict_proba"):
            shares = self.estimators.predict_proba(features)
        else:
            margins = self.estimators.decision_function(features)
            shares = np.exp(margins if margins.ndim > 1 else np.outer(margins, [-1, 1]))
            shares /= shares.sum(axis=1, keepdims=True)
        return shares[:, known.index(manoeuvre)], shares.argmax(axis=1) == known.index(manoeuvre)


class PaperMethod:
    def __init__(self, classifiers: Classifiers, chain_step: float) -> None:
        self.watched: tuple[str, ...] = ()
        self._classifiers, self._step = classifiers, chain_step

    def observe(self, view: Viewpoint, graph: QxgGraph) -> None:
        if view.frame.calculi != self._classifiers.calculi:
            raise InputError(
                f"this classifier was trained on the calculi {', '.join(self._classifiers.calculi)}, not on "
                f"{', '.join(view.frame.calculi)}: retrain it with `hats train explainer`"
            )
        self._view, self._graph = view, graph

    def affirming(self) -> Ranking:
        return self._ranked(manoeuvre_of(self._view.action, self._view.steering), affirmed=True)

    def rejecting(self, action: str) -> Ranking:
        return self._ranked("cruise" if action == "straight" else action, affirmed=False)

    def _ranked(self, manoeuvre: str, affirmed: bool) -> Ranking:
        others, features = chain_features(chain_frames(self._graph, self._view.stamp, self._step), self._view.actor)
        scores, affirms = self._classifiers.judge(features, manoeuvre)
        scores = scores if affirmed else 1 - scores
        best = [row for row in np.argsort(-scores, kind="stable") if affirms[row] == affirmed]
        return [(others[row], float(scores[row])) for row in best[:MOST_NAMED]]
