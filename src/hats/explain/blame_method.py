"""The default method: what is in the way holds an actor back, and the blame moves only for a clearly better reason."""

import math
from collections.abc import Sequence

from hats.explain.actions import HELD_BACK
from hats.explain.blame import FIXTURES, ROLES, counterfactuals, in_the_way, role_of
from hats.explain.driving_relations import place
from hats.explain.method import Ranking
from hats.explain.surroundings import Neighbour
from hats.explain.viewpoint import Viewpoint
from hats.qxg.graph import QxgGraph

RISES, FALLS, FALLS_AT_REST = 0.15, 0.6, 1.5  # s; a standing driver waits a moment after the way clears
SETTLES = 0.35  # s
LETS_GO = 0.7  # of the threshold
BETTER, OUTLASTS = 1.2, 0.2  # a rival takes the blame once its lead beyond this ratio, times seconds, adds up to this
RELEASE_LASTS = 3.0  # s for which what has cleared the way explains pulling away
GONE = 0.45  # how much what has gone by counts beside what is in the path
MOST_NAMED = 2
_LEADER = ROLES.index("leader")


class BlameMethod:
    def __init__(self, weights: Sequence[Sequence[float]], threshold: float) -> None:
        self.watched: tuple[str, ...] = ()
        self._weights, self._threshold = weights, threshold
        self._holds: dict[str, float] = {}
        self._ranking: Ranking = []
        self._challenged = self._since_held = 0.0
        self._last_holder, self._has_observed = "", False
        self._pressures: dict[str, float] = {}

    def observe(self, view: Viewpoint, graph: QxgGraph) -> None:
        self._view, dt = view, view.dt if self._has_observed else math.inf
        self._has_observed = view.motion_is_known
        rise = -math.expm1(-dt / RISES)
        fall = -math.expm1(-dt / (FALLS_AT_REST if view.action == "stop" else FALLS))
        settle = -math.expm1(-dt / SETTLES)
        holds, pressures = {}, {}
        for name, other in view.around.items():
            before, now = self._holds.get(name, 0.0), in_the_way(other, self._weights)
            # What stands still comes into the way, and out of it, only as the guess at the path changes.
            share = (rise if now > before else fall) if other.moves or other.label == "pedestrian" else settle
            if other.along > 0.6 * abs(other.leftward) and now < before:  # what draws away leaves nothing to wait for
                share = settle
            if (hold := before + share * (now - before)) > 0.05:
                holds[name] = hold
            if other.rear_gap > 0:
                before, now = self._pressures.get(name, 0.0), _pressure(other)
                if (pressure := before + (rise if now > before else fall) * (now - before)) > 0.05:
                    pressures[name] = pressure
        self._holds, self._pressures = holds, pressures
        self._rank(view)
        self._since_held += view.dt
        if view.action in HELD_BACK and self._ranking:
            self._last_holder, self._since_held = self._ranking[0][0], 0.0
        elif self._since_held > RELEASE_LASTS:
            self._last_holder = ""
        self.watched = (*(name for name, _ in self._ranking), self._last_holder, *self._pressures)

    def affirming(self) -> Ranking:
        view = self._view
        if view.action in HELD_BACK:
            return self._ranking[:MOST_NAMED]
        if leader := [entry for entry in self._ranking[:1] if self._leads(entry[0])]:
            return leader
        holder = view.around.get(self._last_holder)
        if view.action == "accelerate" and holder and holder.moves and _has_cleared(holder):
            return [(holder.id, 1 - self._since_held / (2 * RELEASE_LASTS))]
        return []

    def rejecting(self, action: str) -> Ranking:
        if action in HELD_BACK:
            pressing = [entry for entry in self._pressures.items() if entry[1] > 0.3]
            return sorted(pressing, key=lambda entry: -entry[1])[:1]
        if action in ("left", "right"):
            return _beside(self._view, 1 if action == "left" else -1)
        affirming = dict(self.affirming()) if action == self._view.action else {}
        return [entry for entry in self._ranking if entry[0] not in affirming][:MOST_NAMED]

    def _leads(self, name: str) -> bool:
        """Whether it sets the actor's pace: a leader that the actor is about to run into explains nothing."""
        other = self._view.around[name]
        rides = role_of(other) == _LEADER or (other.label == "bicycle" and other.along > 1 and not other.crosses)
        return rides and other.is_ahead and other.demand < 1.0

    def _is_named(self, name: str, already: bool) -> bool:
        hold, least = self._holds[name], self._threshold * LETS_GO
        if already:
            return hold >= least
        return hold >= self._threshold and hold * _presence(self._view.around[name]) >= least

    def _rank(self, view: Viewpoint) -> None:
        named = dict(self._ranking)
        differences = counterfactuals(self._holds, view.around)
        scores = {name: difference * _presence(view.around[name]) for name, difference in differences.items()}
        ranking = [
            (name, score)
            for name, score in sorted(scores.items(), key=lambda entry: -entry[1])
            if self._is_named(name, name in named)
        ]
        first = next(iter(named), None)
        standing = next((index for index, (name, _) in enumerate(ranking) if name == first), 0)
        lead = ranking[0][1] / max(ranking[standing][1], 1e-3) - BETTER if standing else 0.0
        self._challenged = self._challenged + lead * view.dt if lead > 0 else 0.0
        if standing and self._challenged < OUTLASTS:
            ranking.insert(0, (ranking.pop(standing)[0], ranking[0][1]))
        else:
            self._challenged = 0.0
        self._ranking = ranking[:1] + [entry for entry in ranking[1:] if entry[1] >= self._threshold * LETS_GO]


def _presence(other: Neighbour) -> float:
    """What has gone by explains a wait only until something else is in the way; what is there beats what is coming."""
    passes = other.along < -1 and other.gap < 2 and other.soon > 0
    if passes or not other.is_ahead or place(other) == "leaving":
        return GONE
    return max(1 - 0.17 * math.sqrt(max(other.clearance, 0.0)), GONE)


def _has_cleared(other: Neighbour) -> bool:
    return place(other) not in ("entering", "crossing", "in_path", "nearing") or other.closing < -0.5


def _pressure(other: Neighbour) -> float:
    """How hard a follower would have to brake, or how closely it tails, from 0 to 1."""
    if place(other) != "following" or other.label in (*FIXTURES, "pedestrian") or other.along < 1.0:
        return 0.0
    demand = max(-other.closing, 0.0) ** 2 / (2 * max(other.rear_gap, 1.0))
    return max(demand / (demand + 1.5), 1 - other.rear_gap / other.along)


def _beside(view: Viewpoint, side: int) -> Ranking:
    """What a move of one lane to that side would run into."""
    found = [
        (other.id, 1 / (1 + max(other.gap, other.rear_gap, 0.0) / 10))
        for other in view.around.values()
        if other.offset * side > 0 and 0 < other.clearance < 3.0 and other.gap < 5 + max(2 * other.closing, 0.0)
    ]
    return sorted(found, key=lambda entry: -entry[1])[:MOST_NAMED]
