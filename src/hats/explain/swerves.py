"""Tells a swerve from a bend. What is swerved round stood in the path, and pointed the way that the actor did."""

import math

from hats.explain.blame import FIXTURES
from hats.explain.driving_relations import IN_PATH
from hats.explain.method import Ranking
from hats.explain.surroundings import Neighbour
from hats.explain.viewpoint import Viewpoint

PARALLEL = math.sin(0.1)  # a car that is parked in a bend is turned further than this, as the road is
FORGETS = 1.5  # s between blocking the path and the start of the steering
WIDEST_TURN, WIDEST_MOVE = 0.6, 6.0  # rad and m: beyond either, it is a turn or a bend
RETURNS = 3.0  # s after passing, in which steering back is still owed to it


class Swerves:
    def __init__(self, steering_rate: float) -> None:
        self._steering_rate = steering_rate
        self.watched: tuple[str, ...] = ()
        self._blockers: dict[str, float] = {}  # seconds since each last stood in the path
        self._side = 0  # +1 for a swerve to the left
        self._turned = self._passed = self._lasted = 0.0
        self._confirmed = False

    def update(self, view: Viewpoint) -> Ranking:
        if not self.watched:
            self._look_ahead(view)
        other = view.around.get(self.watched[0]) if self.watched else None
        if other:
            self._turned += self._side * view.yaw_rate * view.dt
            self._lasted += view.dt
            self._passed += view.dt * (other.rear_gap > 0)
            # A cone or a person has no heading to judge by, so that takes steering back as well.
            self._confirmed |= _shows_the_road(other) or view.steering == ("right" if self._side > 0 else "left")
            strays = self._turned > WIDEST_TURN or (other.is_ahead and other.clearance > WIDEST_MOVE)
            unmoved = view.steering == "straight" and other.clearance < 0 and self._lasted > FORGETS
            if not (strays or unmoved or self._passed > RETURNS or view.action == "stop"):
                return [(other.id, 0.8)] if self._confirmed and view.steering != "straight" else []
        self.watched = ()
        return []

    def _look_ahead(self, view: Viewpoint) -> None:
        self._blockers = {name: ago + view.dt for name, ago in self._blockers.items() if ago + view.dt <= FORGETS}
        if view.steering == "straight":
            if abs(view.yaw_rate) < self._steering_rate:
                self._blockers |= {name: 0.0 for name, other in view.around.items() if _blocks(other, view.speed)}
            return
        side = 1 if view.steering == "left" else -1
        still_there = [view.around[name] for name in self._blockers if name in view.around]
        avoided = [other for other in still_there if other.offset * side < 0.5 and other.rear_gap < 0]
        if avoided:
            self.watched, self._side = (min(avoided, key=lambda other: other.gap).id,), side
            self._turned = self._passed = self._lasted = 0.0
            self._confirmed = False
        self._blockers = {}


def _shows_the_road(other: Neighbour) -> bool:
    return other.label not in (*FIXTURES, "pedestrian")


def _blocks(other: Neighbour, speed: float) -> bool:
    slower = other.closing > max(1.0, 0.3 * speed) and other.along > -2.0 and not other.crosses
    if not (slower and other.clearance < IN_PATH and 0 < other.gap < 10 + 3.5 * other.closing):
        return False
    return not _shows_the_road(other) or is_parallel(other)


def is_parallel(other: Neighbour) -> bool:
    """Whether it is a vehicle that shows the road to run straight on."""
    return _shows_the_road(other) and abs(math.sin(other.turned)) < PARALLEL
