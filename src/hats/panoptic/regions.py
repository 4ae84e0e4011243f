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
def _regions(classes: NDArray, instances: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Flood-fills with eight neighbours. Returns the region map, and each region's class and area; 0 is none."""
    height, width = classes.shape
    regions = np.zeros((height, width), np.int32)
    labels, areas = np.zeros(height * width + 1, np.uint8), np.zeros(height * width + 1, np.int32)
    of_instance = np.zeros(1 << 16, np.int32)
    stack = np.empty((height * width, 2), np.int32)
    count = 0
    for row in range(height):
        for column in range(width):
            label, instance = classes[row, column], instances[row, column]
            if regions[row, column] or label >= _KNOWN:
                continue
            if not instance or not of_instance[instance]:
                count += 1
                labels[count], of_instance[instance] = label, count
            if instance:
                regions[row, column] = of_instance[instance]
                areas[of_instance[instance]] += 1
                continue
            regions[row, column], stack[0, 0], stack[0, 1], pending = count, row, column, 1
            while pending:
                pending -= 1
                y, x = stack[pending, 0], stack[pending, 1]
                areas[count] += 1
                for v in range(max(y - 1, 0), min(y + 2, height)):
                    for u in range(max(x - 1, 0), min(x + 2, width)):
                        if not regions[v, u] and classes[v, u] == label and not instances[v, u]:
                            regions[v, u], stack[pending, 0], stack[pending, 1] = count, v, u
                            pending += 1
    return regions, labels[: count + 1], areas[: count + 1]


def entities_of(
    classes: NDArray[np.uint8], instances: NDArray[np.uint16]
) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """The id map and each entity's class. Specks are dropped, and of too many entities the largest are kept."""
    regions, labels, areas = _regions(classes, instances)
    largest = np.argsort(-areas, kind="stable")[:MAX_ENTITIES]
    kept = np.sort(largest[areas[largest] > SMALLEST_SHARE * classes.size])
    renumbered = np.zeros(len(areas), np.uint16)
    renumbered[kept] = np.arange(1, len(kept) + 1)
    return renumbered[regions], labels[kept]


def without(ids: NDArray, classes: NDArray, hidden: NDArray) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """Takes the hidden pixels from every entity, and drops the entities that lay almost wholly on them."""
    areas, lost = (np.bincount(pixels, minlength=len(classes) + 1) for pixels in (ids.ravel(), ids[hidden]))
    kept = (lost < 0.9 * areas)[1:]
    renumbered = np.concatenate([[0], np.cumsum(kept) * kept]).astype(np.uint16)
    return np.where(hidden, np.uint16(0), renumbered[ids]), classes[kept]


def overlaps(ids: NDArray, count: int, other_ids: NDArray, other_count: int) -> NDArray[np.int64]:
    """(count + 1, other_count + 1) pixels that each pair of ids from two maps has in common."""
    pairs = ids.astype(np.int32) * (other_count + 1) + other_ids
    return np.bincount(pairs.ravel(), minlength=(count + 1) * (other_count + 1)).reshape(count + 1, -1)
