"""Every road user as one actor sees it: where it is along that actor's path, and how it moves."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.qxg.frame import QxgFrame
from hats.scene.classes import TRACK_CLASSES
from hats.scene.ego_path import path_coordinates
from hats.scene.tracks import LENGTH, WIDTH, YAW, X, Y

HORIZON = 3.5  # s for which a road user is taken to keep its velocity
LONGEST_WAIT = 6.0  # s: a driver who is nearly at rest waits this long for a pedestrian
SETTLES = 0.25  # s: a newer vehicle seems to stand, whatever its speed
RANGE = 80.0  # m
NOTICED = 7.0  # m: what stays further to the side than this is left out
MOVING, WALKING = 1.0, 0.5  # m/s, for a vehicle and for a person
ROAD_SHOWN, PARALLEL = 0.55, 0.2  # how far a vehicle's heading is trusted, and within how many rad of the path
_STEERED = tuple(TRACK_CLASSES.index(name) for name in ("car", "truck", "bus", "trailer", "motorcycle"))
_PEDESTRIAN = TRACK_CLASSES.index("pedestrian")

_path_coordinates = njit(cache=True, error_model="numpy")(path_coordinates)


class Neighbour(NamedTuple):
    id: str
    label: str
    moves: bool
    crosses: bool  # it moves more across the path than along it; a pedestrian's slanting course counts too
    gap: float  # m along the path from the actor's front to its near end; negative once it is alongside
    rear_gap: float  # m from its front to the actor's rear; positive when it is behind
    offset: float  # m from the middle of the path to its centre, positive to the left
    clearance: float  # m from the edge of the actor's swept width to its near side; negative in the path
    soon: float  # the least clearance that it will have while it is still ahead
    entry: float  # the gap at that moment
    along: float  # m/s along the path
    leftward: float  # m/s across the path
    heading: float  # rad from the path's direction
    closing: float  # m/s at which the gap ahead shrinks
    turned: float  # rad: its heading less the actor's own
    bend: float  # rad by which the path has turned when it gets there

    @property
    def is_ahead(self) -> bool:
        return self.gap > -0.5

    @property
    def demand(self) -> float:
        """The deceleration, in m/s², that just avoids reaching it."""
        return max(self.closing + min(self.along, 0.0), 0.0) ** 2 / (2 * max(self.gap, 1.0))

    def after(self, dt: float) -> "Neighbour":
        """As it was, but for the gaps."""
        closed = self.closing * dt
        return self._replace(gap=self.gap - closed, rear_gap=self.rear_gap + closed, entry=self.entry - closed)


def neighbours(frame: QxgFrame, row: int, heading: float, curvature: float, also: list[int]) -> list[Neighbour]:
    """Those on or near the path of the actor in `row`, ahead or behind, and those in the rows `also`."""
    tracks = frame.tracks
    wanted = np.zeros(len(tracks.ids), np.bool_)
    wanted[also] = True
    measured = _measure(
        tracks.boxes, frame.velocities, frame.ages, tracks.classes, wanted, row, heading, curvature
    ).tolist()
    ids, classes = tracks.ids, tracks.classes.tolist()
    return [
        Neighbour(ids[int(b)], TRACK_CLASSES[classes[int(b)]], moves > 0, crosses > 0, *quantities)
        for b, moves, crosses, *quantities in measured
    ]


@njit(cache=True, error_model="numpy")
def _measure(
    boxes: NDArray[np.float64],
    velocities: NDArray[np.float64],
    ages: NDArray[np.float64],
    classes: NDArray[np.uint8],
    wanted: NDArray[np.bool_],
    a: int,
    yaw: float,
    curvature: float,
) -> NDArray[np.float64]:
    out, count = np.empty((len(boxes), 15)), 0
    cos, sin = math.cos(yaw), math.sin(yaw)
    half_length, half_width = boxes[a, LENGTH] / 2, boxes[a, WIDTH] / 2
    speed = math.hypot(velocities[a, 0], velocities[a, 1])
    for b in range(len(boxes)):
        dx, dy = boxes[b, X] - boxes[a, X], boxes[b, Y] - boxes[a, Y]
        unsettled = ages[b] < SETTLES and classes[b] in _STEERED
        if b == a or ((unsettled or dx * dx + dy * dy > max(RANGE, 4 * speed) ** 2) and not wanted[b]):
            continue
        ahead, left = dx * cos + dy * sin, dy * cos - dx * sin
        distance, offset, turn = _path_coordinates(ahead, left, curvature)
        vx, vy = velocities[b, 0] * cos + velocities[b, 1] * sin, velocities[b, 1] * cos - velocities[b, 0] * sin
        pace, course = math.hypot(vx, vy), math.atan2(vy, vx)
        turned = (boxes[b, YAW] - yaw + math.pi) % (2 * math.pi) - math.pi
        axis = (turned + math.pi / 2) % math.pi - math.pi / 2
        if classes[b] in _STEERED and ahead > 0 and (pace < MOVING or vx > 0):
            # Two vehicles on one arc have turned by twice the angle between them, so one ahead shows the road's bend.
            trust = ROAD_SHOWN * min(max(2 - abs(axis - turn) / PARALLEL, 0.0), 1.0)
            offset += trust * (left * math.cos(axis / 2) - ahead * math.sin(axis / 2) - offset)
            turn += trust * (axis - turn)
        along, leftward = pace * math.cos(course - turn), pace * math.sin(course - turn)
        walks, heading = classes[b] == _PEDESTRIAN, turned - turn
        moves = pace > (WALKING if walks else MOVING)
        crosses = moves and abs(leftward) > (0.45 if walks else 0.6) * pace
        aligned, crossed = abs(math.cos(heading)), abs(math.sin(heading))
        depth = (boxes[b, LENGTH] * aligned + boxes[b, WIDTH] * crossed) / 2 + half_length
        breadth = (boxes[b, LENGTH] * crossed + boxes[b, WIDTH] * aligned) / 2 + half_width
        gap, rear_gap, clearance = distance - depth, -distance - depth, abs(offset) - breadth

        inward = -leftward if offset > 0 else leftward
        if not walks:  # an error of a few degrees in a course is not a change of lane
            inward -= 0.06 * abs(along)
        soon, entry = clearance, gap
        if inward > 0.2 and clearance > 0 and moves:
            wait = min(LONGEST_WAIT if walks and speed < 3.0 else HORIZON, clearance / inward)
            if along < 0:
                wait = min(wait, max(gap, 0.0) / -along)
            if gap > -0.5 or gap + (along - speed) * wait > 0:
                soon, entry = clearance - inward * wait, gap + along * wait
        reach = NOTICED if entry > -0.5 else 3.0 if rear_gap < 2.0 else 0.0
        if wanted[b] or (soon < reach and -40.0 < entry < 25.0 + 4.0 * speed):
            values = (
                float(b), 1.0 * moves, 1.0 * crosses, gap, rear_gap, offset, clearance, soon, entry, along, leftward,
                heading, speed - along, turned, turn,
            )  # fmt: skip
            for column, value in enumerate(values):
                out[count, column] = value
            count += 1
    return out[:count]
