"""From the built-in network's cells to entities at the picture's size."""

from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import class_flags
from hats.panoptic.instances import SMALLEST_THING, instances_of
from hats.panoptic.layout import Cells
from hats.panoptic.regions import entities_of, keeping, nearest_resized
from hats.scene.classes import FIRST_THING
from hats.scene.errors import InputError

SURE_ENOUGH = 0.7
"""The mean chance that a region of wall, fence or terrain needs: these are what the network says when it is unsure."""

_DOUBTFUL = class_flags("wall", "fence", "terrain")


@njit(cache=True, nogil=True)
def _credible(ids: NDArray, classes: NDArray, chances: NDArray) -> NDArray:
    """Whether each entity is neither a speck of a thing nor a doubtful region."""
    areas, sums = np.zeros(len(classes) + 1), np.zeros(len(classes) + 1)
    for row in range(len(ids)):
        area, total = 0, 0.0
        for column in range(ids.shape[1]):
            area, total = area + 1, total + chances[row, column]
            if column + 1 == ids.shape[1] or ids[row, column + 1] != ids[row, column]:
                areas[ids[row, column]] += area
                sums[ids[row, column]] += total
                area, total = 0, 0.0
    specks = (classes >= FIRST_THING) & (areas[1:] < SMALLEST_THING)
    return ~specks & ~(_DOUBTFUL[classes] & (sums[1:] < SURE_ENOUGH * areas[1:]))


@lru_cache(8)
def _between_cells(pixels: int, cells: int) -> tuple[NDArray, NDArray]:
    """Along one axis: the first pixel past each cell's centre, and how far each pixel is on to the next centre."""
    places = ((np.arange(pixels) + 0.5) * cells / pixels - 0.5).clip(0, cells - 1.001)
    return np.searchsorted(places, np.arange(cells)).astype(np.uint32), (places % 1).astype(np.float32)


@njit(cache=True, nogil=True, inline="always")
def _edge(logits: NDArray, label: int, top: int, left: int, v: float) -> tuple[float, float]:
    """A class's logit `v` of the way down the left side of a square of four cells, and its rise to the right."""
    first = logits[label, top, left] * (1 - v) + logits[label, top + 1, left] * v
    return first, logits[label, top, left + 1] * (1 - v) + logits[label, top + 1, left + 1] * v - first


@njit(cache=True, nogil=True)
def _refine(result: NDArray, ids: NDArray, classes: NDArray, logits: NDArray, down: tuple, across: tuple) -> None:
    """Among cells that differ, a pixel takes the nearest one whose class has the best interpolated logit."""
    (ys, vs), (xs, us), lines = down, across, np.empty((4, 2))
    for top in range(ids.shape[0] - 1):
        for left in range(ids.shape[1] - 1):
            four = ids[top, left], ids[top, left + 1], ids[top + 1, left], ids[top + 1, left + 1]
            if (four[0] == four[1]) & (four[0] == four[2]) & (four[0] == four[3]):
                continue
            for y in range(ys[top], ys[top + 1]):
                for corner in range(4):
                    row, column = corner // 2, corner % 2
                    start, rise = _edge(logits, classes[top + row, left + column], top, left, vs[y])
                    lines[corner] = start - 1e-3 * (abs(row - vs[y]) + column), rise + 1e-3 * (2 * column - 1)
                for x in range(xs[left], xs[left + 1]):
                    best, winner = -np.inf, four[0]
                    for corner in range(4):
                        score = lines[corner, 0] + lines[corner, 1] * us[x]
                        best, winner = max(best, score), four[corner] if score > best else winner
                    result[y, x] = winner


def group(cells: Cells, width: int, height: int) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """An id map of the given size, and each entity's class."""
    if np.isnan(cells.chances).any():  # every cell would pass for road
        raise InputError("the segmenter's answer is not a number: its weights are damaged, or its training diverged")
    ids, classes = entities_of(*instances_of(cells))
    ids, classes = keeping(ids, classes, _credible(ids, classes, cells.chances))
    enlarged = nearest_resized(ids, width, height).copy()
    down, across = map(_between_cells, (height, width), ids.shape)
    _refine(enlarged, ids, cells.classes, cells.logits, down, across)
    return enlarged, classes
