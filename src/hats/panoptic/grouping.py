"""From the built-in network's output to entities. Each thing's cell names its instance's box; like boxes are one."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import class_flags
from hats.panoptic.layout import BOX, CLASSES, QUALITY
from hats.panoptic.regions import entities_of, without
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING

SAME_INSTANCE = 0.35
"""Boxes that overlap by more than this belong to one instance."""

SMALLEST_SUPPORT = 0.15
"""An instance needs this share of the cells in its own box."""

SMALLEST_THING = 12
"""Cells. A person at 50 m has about twenty."""

SURE_ENOUGH = 0.7
"""The mean chance that a region of wall, fence or terrain needs: these are what the network says when it is unsure."""

_DOUBTFUL = class_flags("wall", "fence", "terrain")
_KINDS = ({"person"}, {"rider"}, {"car", "truck", "bus", "train"}, {"motorcycle", "bicycle"})
_KIND = np.array([next((n for n, kind in enumerate(_KINDS) if name in kind), -1) for name in (*ENTITY_CLASSES, "")])
"""Classes that are confused within one instance are grouped together, and the instance then votes."""

_LAST_THING, _BOX, _MAX_INSTANCES = len(ENTITY_CLASSES) - 1, BOX.start, 400


@njit(cache=True, nogil=True, inline="always")
def _overlap(a: NDArray, b: NDArray) -> float:
    common = max(min(a[2], b[2]) - max(a[0], b[0]), 0.0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0.0)
    return common / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - common + 1e-9)


@njit(cache=True, nogil=True)
def _best_classes(output: NDArray) -> NDArray:
    best, classes = output[0].copy().ravel(), np.zeros(output[0].size, np.uint8)
    for label in range(1, CLASSES):
        logits = output[label].ravel()
        for cell in range(len(best)):
            classes[cell] = label if logits[cell] > best[cell] else classes[cell]
            best[cell] = max(best[cell], logits[cell])
    return classes.reshape(output.shape[1:])


@njit(cache=True, nogil=True)
def _distinct(boxes: NDArray, kinds: NDArray, order: NDArray, same: float) -> NDArray:
    """The rows, taken in this order, that do not overlap an earlier one of their kind."""
    chosen, found = np.empty(_MAX_INSTANCES, np.int64), 0
    for row in order:
        for earlier in chosen[:found]:
            if kinds[earlier] == kinds[row] and _overlap(boxes[row], boxes[earlier]) > same:
                break
        else:
            if found < _MAX_INSTANCES:
                chosen[found] = row
                found += 1
    return chosen[:found]


@njit(cache=True, nogil=True)
def _assign(boxes: NDArray, kinds: NDArray, seeds: NDArray, seed_kinds: NDArray) -> NDArray:
    owners = np.full(len(boxes), -1)
    for cell in range(len(boxes)):
        best = 0.0
        for seed in range(len(seeds)):
            overlap = _overlap(boxes[cell], seeds[seed]) * (1.0 if kinds[cell] == seed_kinds[seed] else 0.3)
            if overlap > best:
                best, owners[cell] = overlap, seed
    return owners


@njit(cache=True, nogil=True)
def _instances(output: NDArray, classes: NDArray, same: float, support: float) -> NDArray:
    """Numbers each thing's cell, and gives every instance one class, in `classes`."""
    rows, columns = np.nonzero((classes >= FIRST_THING) & (classes <= _LAST_THING))
    count = len(rows)
    boxes, quality, kinds = np.empty((count, 4), np.float32), np.empty(count, np.float32), np.empty(count, np.int64)
    for cell in range(count):
        y, x = rows[cell], columns[cell]
        for side in range(4):
            reach = np.exp(min(output[_BOX + side, y, x], 6.0))
            boxes[cell, side] = (y if side % 2 else x) + (reach if side >= 2 else -reach)
        quality[cell], kinds[cell] = output[QUALITY, y, x], _KIND[classes[y, x]]

    chosen = _distinct(boxes, kinds, np.argsort(-quality), same)
    seeds, seed_kinds = boxes[chosen], kinds[chosen]

    # One cell's box is noisy, so each seed moves to its cells' mean, where the pieces of one instance meet. Cells on
    # the border of two instances name a box between the two; few agree with it, so it is dropped.
    owners = _assign(boxes, kinds, seeds, seed_kinds)
    sums, weights, areas = np.zeros_like(seeds), np.full(len(seeds), 1e-6, np.float32), np.zeros(len(seeds))
    for cell in np.flatnonzero(owners >= 0):
        weight = 1 / (1 + np.exp(-quality[cell])) ** 2
        sums[owners[cell]] += weight * boxes[cell]
        weights[owners[cell]] += weight
        areas[owners[cell]] += 1
    seeds = sums / weights.reshape(-1, 1)
    supported = areas >= np.maximum(support * (seeds[:, 2] - seeds[:, 0]) * (seeds[:, 3] - seeds[:, 1]), SMALLEST_THING)
    order = np.argsort(-weights)
    chosen = _distinct(seeds, seed_kinds, order[supported[order]], same)
    owners = _assign(boxes, kinds, seeds[chosen], seed_kinds[chosen])

    votes = np.zeros((len(chosen), CLASSES), np.float32)
    for cell in np.flatnonzero(owners >= 0):
        votes[owners[cell], classes[rows[cell], columns[cell]]] += 1
    winners, instances = np.argmax(votes, axis=1), np.zeros(classes.shape, np.uint16)
    for cell in np.flatnonzero(owners >= 0):
        instances[rows[cell], columns[cell]] = owners[cell] + 1
        classes[rows[cell], columns[cell]] = winners[owners[cell]]
    return instances


@njit(cache=True, nogil=True, inline="always")
def _best_of_four(ids: NDArray, classes: NDArray, output: NDArray, top: int, left: int, v: float, u: float) -> int:
    best, winner = -np.inf, 0
    for row in range(2):
        for column in range(2):
            c = classes[top + row, left + column]
            upper = output[c, top, left] * (1 - u) + output[c, top, left + 1] * u
            lower = output[c, top + 1, left] * (1 - u) + output[c, top + 1, left + 1] * u
            score = upper * (1 - v) + lower * v - 1e-3 * (abs(row - v) + abs(column - u))
            if score > best:
                best, winner = score, ids[top + row, left + column]
    return winner


@njit(cache=True, nogil=True)
def _enlarged(ids: NDArray, classes: NDArray, output: NDArray, height: int, width: int) -> NDArray:
    """Each pixel takes one of its four cells' entities: the one whose class has the best interpolated logit there."""
    rows, columns = ids.shape
    result = np.empty((height, width), np.uint16)
    across = np.minimum(np.maximum((np.arange(width) + 0.5) * columns / width - 0.5, 0.0), columns - 1.001)
    down = np.minimum(np.maximum((np.arange(height) + 0.5) * rows / height - 0.5, 0.0), rows - 1.001)
    xs, ys = np.searchsorted(across, np.arange(columns)), np.searchsorted(down, np.arange(rows))
    lefts = across.astype(np.uint32)
    for top in range(rows - 1):
        for y in range(ys[top], ys[top + 1]):
            for x in range(width):
                result[y, x] = ids[top, lefts[x]] if y == ys[top] else result[y - 1, x]
        for left in range(columns - 1):
            first = ids[top, left]
            if first == ids[top, left + 1] and first == ids[top + 1, left] and first == ids[top + 1, left + 1]:
                continue
            for y in range(ys[top], ys[top + 1]):
                for x in range(xs[left], xs[left + 1]):
                    result[y, x] = _best_of_four(ids, classes, output, top, left, down[y] - top, across[x] - left)
    return result


@njit(cache=True, nogil=True)
def _doubted(ids: NDArray, classes: NDArray, output: NDArray) -> NDArray:
    """For each id, whether it falls short of `SURE_ENOUGH`. Every other cell is enough to tell."""
    surplus = np.zeros(len(classes) + 1)
    for y in range(ids.shape[0]):
        for x in range(y % 2, ids.shape[1], 2):
            if ids[y, x] and _DOUBTFUL[classes[ids[y, x] - 1]]:
                own, odds = output[classes[ids[y, x] - 1], y, x], 0.0
                for label in range(CLASSES):
                    odds += np.exp(output[label, y, x] - own)
                surplus[ids[y, x]] += 1 / odds - SURE_ENOUGH
    return surplus < 0


def group(output: NDArray[np.float32], width: int, height: int) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """A (CHANNELS, h, w) output to an id map of the given size, and each entity's class."""
    seen = _best_classes(output)
    voted = seen.copy()
    ids, classes = entities_of(voted, _instances(output, voted, SAME_INSTANCE, SMALLEST_SUPPORT))
    specks = np.append(False, classes >= FIRST_THING) & (np.bincount(ids.ravel()) < SMALLEST_THING)
    ids, classes = without(ids, classes, (specks | _doubted(ids, classes, output))[ids])
    return _enlarged(ids, seen, output, height, width), classes
