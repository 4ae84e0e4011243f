"""Unusual pairs, with or without the ego: so near, at their speed, that the training drives hardly ever had it."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.explain.blame import FIXTURES
from hats.explain.explanation import Reason
from hats.explain.wording import name_of
from hats.qxg.frame import QxgFrame
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import LENGTH, NANOSECONDS, WIDTH, YAW, X, Y

GROUPS = (("car", "truck", "bus"), ("trailer", "other"), ("bicycle", "motorcycle"), ("pedestrian",), FIXTURES)
GAPS = (-0.6, 0.0, 0.3, 0.6, 1.0, 1.5)  # m between boxes, at which each band ends; an overlap is negative
SPEEDS = (1.0, 2.5, 5.0, 10.0)  # m/s of one to the other, at which each band but the first begins
PATTERNS = (len(GROUPS), len(GROUPS), len(GAPS), len(SPEEDS) + 1)
"""A pair's pattern is its two groups, the lower first, and its bands of gap and speed."""

RAREST, RAREST_OVERLAP = 5e-4, 5e-3  # of a road user's sightings; an overlap lasts, and so is seen more often
SETTLED = 0.4  # s for which both must have been tracked
LASTS = 0.2  # s
MOST_LISTED = 3
_GROUP_OF = np.array([next(i for i, group in enumerate(GROUPS) if name in group) for name in TRACK_CLASSES], np.intp)


def close_pairs(frame: QxgFrame, wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Rows of (a, b, pattern, gap, speed), for the pairs that have one of the `wanted` patterns."""
    groups = _GROUP_OF.take(frame.tracks.classes)
    return _close_pairs(frame.tracks.boxes, frame.velocities, groups, frame.ages > SETTLED, wanted)


def sightings_in(frame: QxgFrame) -> NDArray[np.int64]:
    return np.bincount(_GROUP_OF.take(frame.tracks.classes), minlength=len(GROUPS))


def frequencies_of(counts: NDArray[np.int64], sightings: NDArray[np.int64]) -> NDArray[np.float64]:
    """How often one of a pair's rarer group is at least this near and this fast. Little data calls nothing rare."""
    at_least = counts.reshape(PATTERNS).cumsum(axis=2)[..., ::-1].cumsum(axis=3)[..., ::-1]
    return ((at_least + 1) / (np.minimum.outer(sightings, sightings)[:, :, None, None] + 1)).ravel()


@njit(cache=True)
def _gap(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    """How far b's box is outside a's along a's own axes."""
    cos, sin, dx, dy = math.cos(a[YAW]), math.sin(a[YAW]), b[X] - a[X], b[Y] - a[Y]
    aligned, crossed = abs(math.cos(b[YAW] - a[YAW])), abs(math.sin(b[YAW] - a[YAW]))
    along = abs(dx * cos + dy * sin) - (a[LENGTH] + b[LENGTH] * aligned + b[WIDTH] * crossed) / 2
    return max(along, abs(dy * cos - dx * sin) - (a[WIDTH] + b[LENGTH] * crossed + b[WIDTH] * aligned) / 2)


@njit(cache=True)
def _close_pairs(
    boxes: NDArray[np.float64],
    velocities: NDArray[np.float64],
    groups: NDArray[np.intp],
    settled: NDArray[np.bool_],
    wanted: NDArray[np.bool_],
) -> NDArray[np.float64]:
    found, count = np.empty((8 * len(boxes), 5)), 0
    for first in range(len(boxes)):
        x, y, size = boxes[first, X], boxes[first, Y], boxes[first, LENGTH] + boxes[first, WIDTH]
        for second in range(first + 1, len(boxes) if settled[first] else 0):
            reach = (size + boxes[second, LENGTH] + boxes[second, WIDTH]) / 2 + GAPS[-1]
            if (boxes[second, X] - x) ** 2 + (boxes[second, Y] - y) ** 2 > reach * reach or not settled[second]:
                continue
            a, b = (first, second) if groups[first] <= groups[second] else (second, first)
            gap = max(_gap(boxes[a], boxes[b]), _gap(boxes[b], boxes[a]))
            if gap >= GAPS[-1] or groups[a] == PATTERNS[0] - 1:  # cones and barriers may stand as they like
                continue
            speed = math.hypot(velocities[a, 0] - velocities[b, 0], velocities[a, 1] - velocities[b, 1])
            pattern = (groups[a] * PATTERNS[1] + groups[b]) * PATTERNS[2]
            for edge in GAPS:
                pattern += gap >= edge
            pattern *= PATTERNS[3]
            for edge in SPEEDS:
                pattern += speed >= edge
            if wanted[pattern] and count < len(found):
                for column, value in enumerate((float(a), float(b), float(pattern), gap, speed)):
                    found[count, column] = value
                count += 1
    return found[:count]


class Anomalies:
    def __init__(self, frequencies: NDArray[np.float64]) -> None:
        by_gap = np.where(np.array(GAPS) <= 0, RAREST_OVERLAP, RAREST)
        rarest = np.broadcast_to(by_gap[:, None], PATTERNS).ravel()
        self._scores = (rarest / (rarest + frequencies)).tolist()
        self._unusual = frequencies < rarest
        self._since: dict[frozenset[str], int] = {}

    def update(self, frame: QxgFrame) -> tuple[Reason, ...]:
        """A pair is listed once it has lasted, or at once if it passes too fast to last."""
        ids, stamp = frame.tracks.ids, frame.tracks.stamp
        since, listed = {}, []
        for a, b, pattern, gap, speed in close_pairs(frame, self._unusual).tolist():
            pair = frozenset((ids[int(a)], ids[int(b)]))
            since[pair] = min(self._since.get(pair, stamp), stamp)
            if stamp - since[pair] >= LASTS * NANOSECONDS or speed >= SPEEDS[2]:
                listed.append((self._scores[int(pattern)], int(a), int(b), gap, speed))
        self._since = since
        return tuple(_reason(frame, *entry) for entry in sorted(listed, reverse=True)[:MOST_LISTED])


def _reason(frame: QxgFrame, score: float, a: int, b: int, gap: float, speed: float) -> Reason:
    a, b = (b, a) if b == 0 else (a, b)
    ids, (label_a, label_b) = frame.tracks.ids, (TRACK_CLASSES[frame.tracks.classes[row]] for row in (a, b))
    relation = "overlaps" if gap < 0 else f"is only {gap:.1f} m from"
    pace = f", at a relative speed of {speed:.0f} m/s" if speed >= SPEEDS[0] else ""
    text = f"{name_of(ids[b], label_b)} {relation} {name_of(ids[a], label_a)}{pace}"
    return Reason(ids[b], label_b, score, text, other=ids[a])
