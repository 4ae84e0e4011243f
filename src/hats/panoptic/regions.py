"""From a class and an instance for each pixel to entities: instances stay whole, and the rest splits into regions."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.scene.classes import ENTITY_CLASSES

NO_CLASS = 255
MAX_ENTITIES = 255
SMALLEST_SHARE = 4e-5
"""Of the image: 21 pixels at 1024×512."""

_KNOWN = len(ENTITY_CLASSES)


def nearest_resized(ids: NDArray, width: int, height: int) -> NDArray:
    return (
        ids if ids.shape == (height, width) else cv2.resize(ids, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    )


@njit(cache=True, nogil=True)
def _run_starts(keys: NDArray) -> NDArray:
    """Where each run of equal keys in a row begins, in the flattened map, and where the last one ends."""
    starts, count = np.empty(keys.size + 1, np.int32), 0
    for row, line in enumerate(keys):
        last = -1
        for column, key in enumerate(line):
            starts[count] = row * len(line) + column
            count, last = count + (key != last), key
    starts[count] = keys.size
    return starts[: count + 1]


@njit(cache=True, nogil=True, inline="always")
def _root(parents: NDArray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@njit(cache=True, nogil=True)
def _joined(starts: NDArray, keys: NDArray, width: int) -> NDArray:
    """Each run's region, as its first run. It joins an instance's runs, and like runs that meet, even at a corner."""
    parents, above = np.arange(len(keys)), 0
    of_instance = {-1: 0}
    for run, key in enumerate(keys):
        if key >> 8:
            parents[run] = of_instance.setdefault(key >> 8, run)
            continue
        row_start = starts[run] - starts[run] % width
        first, end = max(starts[run] - 1, row_start) - width, min(starts[run + 1] + 1, row_start + width) - width
        while starts[above + 1] <= first:
            above += 1
        other = above
        while starts[other] < end:
            if keys[other] == key:
                one, another = _root(parents, run), _root(parents, other)
                parents[max(one, another)] = min(one, another)
            other += 1
    for run in range(len(keys)):
        parents[run] = parents[parents[run]]
    return parents


def entities_of(
    classes: NDArray[np.uint8], instances: NDArray[np.uint16]
) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """The id map and each entity's class. Specks are dropped, and of too many entities the largest are kept."""
    keys = (instances * (classes < _KNOWN)).astype(np.int32) << 8 | classes
    starts = _run_starts(keys)
    labels, lengths = classes.take(starts[:-1]), np.diff(starts)
    regions = _joined(starts, keys.take(starts[:-1]), classes.shape[1])
    areas = np.bincount(regions, lengths * (labels < _KNOWN))
    large = np.flatnonzero(areas > SMALLEST_SHARE * classes.size)
    kept = np.sort(large[np.argsort(-areas[large], kind="stable")[:MAX_ENTITIES]])
    numbers = np.zeros(len(areas), np.uint16)
    numbers[kept] = np.arange(1, len(kept) + 1)
    return _painted(numbers[regions], starts).reshape(classes.shape), labels[kept]


@njit(cache=True, nogil=True)
def _painted(values: NDArray, starts: NDArray) -> NDArray:
    result = np.empty(starts[-1], values.dtype)
    for run, value in enumerate(values):
        result[starts[run] : starts[run + 1]] = value
    return result


def keeping(ids: NDArray, classes: NDArray, kept: NDArray) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """Only the entities that are flagged, numbered afresh."""
    return np.append(0, np.cumsum(kept) * kept).astype(np.uint16).take(ids), classes[kept]


def without(ids: NDArray, classes: NDArray, hidden: NDArray) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """Takes the hidden pixels from every entity, and drops the entities that lay almost wholly on them."""
    areas, lost = (np.bincount(pixels, minlength=len(classes) + 1) for pixels in (ids.ravel(), ids[hidden]))
    return keeping(np.where(hidden, np.uint16(0), ids), classes, (lost < 0.9 * areas)[1:])


def overlaps(ids: NDArray, count: int, other_ids: NDArray, other_count: int) -> NDArray[np.int64]:
    """(count + 1, other_count + 1) pixels that each pair of ids from two maps has in common."""
    pairs = ids.astype(np.int32) * (other_count + 1) + other_ids
    return np.bincount(pairs.ravel(), minlength=(count + 1) * (other_count + 1)).reshape(count + 1, -1)
