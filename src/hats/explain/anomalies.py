"""Unusual pairs, with or without the ego: near neighbours in a relation that the training drives hardly ever had."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.explain.blame import FIXTURES
from hats.explain.explanation import Reason
from hats.explain.wording import name_of
from hats.qxg.calculi.qtc import MOVES
from hats.qxg.frame import QxgFrame
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import NANOSECONDS, X, Y

CALCULI = ("qdc", "ra", "qtc")
GROUPS = (("car", "truck", "bus"), ("trailer", "other"), ("bicycle", "motorcycle"), ("pedestrian",), FIXTURES)
CONTACTS = ("overlaps", "is right beside", "is just in front of", "is just behind", "is very close to")
PATTERNS = (len(GROUPS), len(GROUPS), len(CONTACTS), len(MOVES), len(MOVES))
"""A pattern is a's group, b's group, how b lies to a, and how each of them moves."""

RAREST = 1e-3  # a pattern is unusual if fewer of its road users' sightings have it
LASTS = 0.4  # s
MOST_LISTED = 3
_GROUP_OF = np.array([next(i for i, group in enumerate(GROUPS) if name in group) for name in TRACK_CLASSES], np.uint8)


def patterns_in(frame: QxgFrame, wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Rows of (a, b, pattern) for the very close pairs that have one of the `wanted` patterns."""
    if not set(CALCULI) <= set(frame.calculi):
        return np.zeros((0, 3), np.int64)
    qdc, ra, qtc = (frame.relations[frame.calculi.index(name)] for name in CALCULI)
    return _patterns(qdc, ra, qtc, _GROUP_OF.take(frame.tracks.classes), frame.ages > 0.4, wanted)


def sightings_in(frame: QxgFrame) -> NDArray[np.int64]:
    return np.bincount(_GROUP_OF.take(frame.tracks.classes), minlength=len(GROUPS))


def frequencies_of(counts: NDArray[np.int64], sightings: NDArray[np.int64]) -> NDArray[np.float64]:
    """How often a road user of the pair's rarer group is in each pattern. Little data calls nothing rare."""
    fewer = np.minimum.outer(sightings, sightings)[:, :, None, None, None]
    return ((counts.reshape(PATTERNS) + 1) / (fewer + 1)).ravel()


@njit(cache=True)
def _patterns(
    qdc: NDArray[np.uint8],
    ra: NDArray[np.uint8],
    qtc: NDArray[np.uint8],
    groups: NDArray[np.uint8],
    settled: NDArray[np.bool_],
    wanted: NDArray[np.bool_],
) -> NDArray[np.int64]:
    found, count = np.empty((16 * len(groups), 3), np.int64), 0
    for a in range(len(groups)):
        for b in range(len(groups)):
            if qdc[a, b] or a == b or groups[a] > groups[b] or not (settled[a] and settled[b]):
                continue
            along, across = ra[a, b] // 13, ra[a, b] % 13
            level, in_line = 2 <= along <= 10, 2 <= across <= 10
            contact = (0 if in_line else 1) if level else (2 if along > 10 else 3) if in_line else 4
            pattern = ((groups[a] * PATTERNS[1] + groups[b]) * PATTERNS[2] + contact) * 9 + qtc[a, b]
            if wanted[pattern] and count < len(found):
                found[count, 0], found[count, 1], found[count, 2] = a, b, pattern
                count += 1
    return found[:count]


class Anomalies:
    def __init__(self, frequencies: NDArray[np.float64]) -> None:
        self._frequencies = frequencies.tolist()
        self._unusual = frequencies < RAREST
        self._since: dict[frozenset[str], int] = {}

    def update(self, frame: QxgFrame) -> tuple[Reason, ...]:
        ids, stamp = frame.tracks.ids, frame.tracks.stamp
        found = sorted(patterns_in(frame, self._unusual).tolist(), key=lambda row: -self._frequencies[row[2]])
        pairs = {frozenset((ids[a], ids[b])): (a, b, pattern) for a, b, pattern in found}
        self._since = {pair: min(self._since.get(pair, stamp), stamp) for pair in pairs}
        lasting = [row for pair, row in pairs.items() if stamp - self._since[pair] >= LASTS * NANOSECONDS]
        lasting.sort(key=lambda row: self._frequencies[row[2]])
        return tuple(self._reason(frame, *row) for row in lasting[:MOST_LISTED])

    def _reason(self, frame: QxgFrame, a: int, b: int, pattern: int) -> Reason:
        ids, boxes = frame.tracks.ids, frame.tracks.boxes
        label_a, label_b = (TRACK_CLASSES[frame.tracks.classes[row]] for row in (a, b))
        contact, by_a, by_b = pattern // 9 % len(CONTACTS), MOVES[pattern % 9 // 3], MOVES[pattern % 3]
        text = f"{name_of(ids[b], label_b)} {CONTACTS[contact]} {name_of(ids[a], label_a)}"
        text += {"towards": ", which is moving towards it", "away": ", which is moving away"}.get(by_a, "")
        text += {"towards": ", and is approaching", "away": ", and is leaving"}.get(by_b, "")
        text += f" ({math.hypot(boxes[a, X] - boxes[b, X], boxes[a, Y] - boxes[b, Y]):.1f} m between centres)"
        return Reason(ids[b], label_b, RAREST / (RAREST + self._frequencies[pattern]), text, other=ids[a])
