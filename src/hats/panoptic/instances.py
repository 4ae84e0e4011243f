"""Which cells are one thing. Each thing's cell names its instance's box; like boxes are one."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import class_flags
from hats.panoptic.layout import CLASSES, Cells

SAME_INSTANCE = 0.35
"""Boxes that overlap by more than this belong to one instance."""

SMALLEST_SUPPORT = 0.15
"""An instance needs this share of the cells in its own box."""

SMALLEST_THING = 12
"""Cells. A person at 50 m has about twenty."""

_KINDS = ({"person"}, {"rider"}, {"car", "truck", "bus", "train"}, {"motorcycle", "bicycle"})
_KIND = np.select([class_flags(*kind) for kind in _KINDS], range(len(_KINDS)), -1).astype(np.int32)
"""Classes that are confused within one instance are grouped together, and the instance then votes."""

_MAX_INSTANCES = 400


@njit(cache=True, nogil=True, error_model="numpy")
def _overlaps(boxes: NDArray, box: NDArray, result: NDArray) -> None:
    """Of (4, n) boxes with one. The loops here have no branches and keep to 32 bits, so that they are vectorised."""
    lefts, tops, rights, bottoms = boxes[0], boxes[1], boxes[2], boxes[3]
    left, top, right, bottom, none = box[0], box[1], box[2], box[3], np.float32(0)
    area = (right - left) * (bottom - top) + np.float32(1e-9)
    for n in range(len(result)):
        across = max(min(rights[n], right) - max(lefts[n], left), none)
        common = across * max(min(bottoms[n], bottom) - max(tops[n], top), none)
        result[n] = common / ((rights[n] - lefts[n]) * (bottoms[n] - tops[n]) + area - common)


@njit(cache=True, nogil=True)
def _distinct(boxes: NDArray, kinds: NDArray, scores: NDArray) -> NDArray:
    """The boxes, best first, that do not overlap a better one of their kind. Scores are up to 1, and 0 is no box."""
    count = len(kinds)
    chosen, overlaps, ranks = np.empty(_MAX_INSTANCES, np.int64), np.empty(count, np.float32), np.empty(count, np.int64)
    for n in range(count):
        ranks[n] = (int(scores[n] * 2**30) << 32) + n if scores[n] else -1  # the largest names its own box, unsorted
    for found in range(_MAX_INSTANCES):
        best = -1
        for n in range(count):
            best = max(best, ranks[n])
        if best < 0:
            return chosen[:found]
        chosen[found] = best = best % 2**32
        _overlaps(boxes, boxes[:, best], overlaps)
        ranks[best], kind = -1, kinds[best]
        for n in range(count):
            ranks[n] = -1 if (kinds[n] == kind) & (overlaps[n] > SAME_INSTANCE) else ranks[n]
    return chosen


@njit(cache=True, nogil=True)
def _owners(boxes: NDArray, kinds: NDArray, seeds: NDArray, seed_kinds: NDArray, chosen: NDArray) -> NDArray:
    """For each box, the place in `chosen` of the seed that fits it best, or -1."""
    count = len(kinds)
    owners, best, overlaps = np.full(count, -1, np.int32), np.zeros(count, np.float32), np.empty(count, np.float32)
    for place, seed in enumerate(chosen):
        _overlaps(boxes, seeds[:, seed], overlaps)
        kind = seed_kinds[seed]
        for n in range(count):
            fit = overlaps[n] * (np.float32(1) if kinds[n] == kind else np.float32(0.3))
            owners[n] = np.int32(place) if fit > best[n] else owners[n]
            best[n] = max(best[n], fit)
    return owners


@njit(cache=True, nogil=True)
def _merged(boxes: NDArray, kinds: NDArray, qualities: NDArray) -> NDArray:
    """Each box's instance, or -1."""
    first = _distinct(boxes, kinds, qualities)
    # One cell's box is noisy, so each seed moves to its cells' mean, where the pieces of one instance meet. Cells on
    # the border of two instances name a box between the two; few agree with it, so it is dropped.
    seeds, weights = np.zeros((4, len(first)), np.float32), np.zeros(len(first), np.float32)
    areas, seed_kinds = np.zeros(len(first)), kinds[first]
    for cell, owner in enumerate(_owners(boxes, kinds, boxes, kinds, first)):
        if owner >= 0:
            weight = qualities[cell] ** 2
            for side in range(4):
                seeds[side, owner] += weight * boxes[side, cell]
            weights[owner] += weight
            areas[owner] += 1
    for seed in range(len(first)):
        for side in range(4):
            seeds[side, seed] /= weights[seed] + 1e-6
        box_area = (seeds[2, seed] - seeds[0, seed]) * (seeds[3, seed] - seeds[1, seed])
        weights[seed] *= (areas[seed] >= max(SMALLEST_SUPPORT * box_area, SMALLEST_THING)) / len(kinds)
    return _owners(boxes, kinds, seeds, seed_kinds, _distinct(seeds, seed_kinds, weights))


def instances_of(cells: Cells) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """Each cell's class, which is one for a whole instance, and its instance's number, or 0."""
    classes, instances = cells.classes.astype(np.uint8), np.zeros(cells.classes.shape, np.uint16)
    things = np.flatnonzero(_KIND.take(cells.classes) >= 0)
    seen, boxes = cells.classes.take(things), cells.boxes.reshape(4, -1).take(things, axis=1)
    numbers = _merged(boxes, _KIND.take(seen), cells.qualities.take(things)) + 1
    votes = np.bincount(numbers * CLASSES + seen, minlength=(numbers.max(initial=0) + 1) * CLASSES)
    classes.put(things, np.where(numbers, votes.reshape(-1, CLASSES).argmax(axis=1).take(numbers), seen))
    instances.put(things, numbers)
    return classes, instances
