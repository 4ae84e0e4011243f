"""Each entity's extent in the picture and what it touches, from the pixels along its edge."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.panoptic.entities import Panoptic
from hats.panoptic.regions import nearest_resized
from hats.runtime.graph import sample_picture
from hats.scene.camera import Camera, CameraGuess
from hats.scene.classes import ENTITY_CLASSES, GROUND_CLASSES

WIDTH, HEIGHT = 512, 256
NOTHING = len(ENTITY_CLASSES)
"""The class of pixels that are no entity's."""


def class_flags(*names: str) -> NDArray[np.bool_]:
    """A table by class, with a last row for `NOTHING`, which is named by the empty text."""
    return np.array([name in names for name in (*ENTITY_CLASSES, "")])


FLAT = class_flags(*GROUND_CLASSES)
UNDERFOOT = FLAT | class_flags("")
_CARRIERS = class_flags("pole", "traffic light", "traffic sign", "bicycle", "motorcycle")

SURFACES = np.array(
    [
        class_flags("road"),
        class_flags("sidewalk"),
        class_flags("terrain", "vegetation"),
        class_flags("wall", "fence", "building"),
        class_flags("car", "truck", "bus", "train"),
        class_flags("person", "rider"),
        class_flags("bicycle", "motorcycle"),
        class_flags("pole", "traffic light", "traffic sign"),
        class_flags("", "sky"),
    ],
    np.float32,
).T
"""(classes, groups): classes that play the same part as a neighbour."""


@dataclass(frozen=True)
class Outlines:
    """Arrays have a row for each id, 0 included, so that the id map indexes them."""

    ids: NDArray[np.uint16]  # (HEIGHT, WIDTH)
    camera: Camera  # of that size
    classes: NDArray[np.uint8]
    rim: NDArray[np.intp]  # the pixels at an entity's or the picture's edge, in the flattened map
    areas: NDArray[np.int32]
    boxes: NDArray[np.int32]  # first column, first row, last column, last row
    touching: NDArray[np.int32]  # (N + 1, NOTHING + 1) pixels of border with each class
    beneath: NDArray[np.int32]  # the same, for the lowest fifth's lower border
    floors: NDArray[np.int32]  # the last row above the first ground straight below
    carried: NDArray[np.bool_]  # whether only a pole or a two-wheeler is between it and that ground

    @property
    def borders(self) -> NDArray[np.int64]:
        """The boxes by their pixels' outer edges: left, top, right and bottom."""
        return self.boxes + np.array([0, 0, 1, 1])


@njit(cache=True, nogil=True)
def _on_rim(ids: NDArray) -> NDArray:
    result = np.ones(ids.shape, np.bool_)
    for v in range(1, HEIGHT - 1):
        above, row, below, marks = ids[v - 1], ids[v], ids[v + 1], result[v]
        for u in range(1, WIDTH - 1):
            marks[u] = (row[u] != above[u]) | (row[u] != below[u]) | (row[u] != row[u - 1]) | (row[u] != row[u + 1])
    return result


@njit(cache=True, nogil=True)
def _scan(ids: NDArray, classes: NDArray, rim: NDArray) -> tuple[NDArray, NDArray, NDArray, NDArray, NDArray, NDArray]:
    count = len(classes)
    areas, boxes = np.zeros(count, np.int32), np.zeros((count, 4), np.int32)
    touching, beneath = np.zeros((count, NOTHING + 1), np.int32), np.zeros((count, NOTHING + 1), np.int32)
    lowest_at, start = np.zeros(count, np.int32), 0
    for pixel in rim:
        v, u = pixel // WIDTH, pixel % WIDTH
        entity = ids[v, u]
        for other in (ids[min(v + 1, HEIGHT - 1), u], ids[v, min(u + 1, WIDTH - 1)]):
            if other != entity:
                touching[entity, classes[other]] += 1
                touching[other, classes[entity]] += 1
        if u + 1 < WIDTH and ids[v, u + 1] == entity:
            continue
        if not areas[entity]:
            boxes[entity, 0], boxes[entity, 1] = start, v
        boxes[entity, 0], boxes[entity, 2], boxes[entity, 3] = min(boxes[entity, 0], start), max(boxes[entity, 2], u), v
        areas[entity] += u + 1 - start
        lowest_at[entity], start = (start + u) // 2, (u + 1) % WIDTH

    for pixel in rim:
        v, u = pixel // WIDTH, pixel % WIDTH
        entity, below = ids[v, u], ids[min(v + 1, HEIGHT - 1), u]
        if entity and below != entity and v >= boxes[entity, 3] - (boxes[entity, 3] - boxes[entity, 1]) // 5:
            beneath[entity, classes[below]] += 1

    floors, carried = np.zeros(count, np.int32), np.ones(count, np.bool_)
    for entity in range(1, count):
        u, v = lowest_at[entity], boxes[entity, 3]
        while v + 1 < HEIGHT and not FLAT[classes[ids[v + 1, u]]]:
            v += 1
            left, middle, right = ids[v, max(u - 1, 0)], ids[v, u], ids[v, min(u + 1, WIDTH - 1)]
            carried[entity] &= _CARRIERS[classes[left]] | _CARRIERS[classes[middle]] | _CARRIERS[classes[right]]
        floors[entity] = v
    return areas, boxes, touching, beneath, floors, carried


def outlines_of(panoptic: Panoptic) -> Outlines:
    ids = np.ascontiguousarray(nearest_resized(panoptic.ids, WIDTH, HEIGHT))
    classes, rim = np.concatenate([[NOTHING], panoptic.classes]).astype(np.uint8), np.flatnonzero(_on_rim(ids))
    return Outlines(ids, panoptic.camera.resized(WIDTH, HEIGHT), classes, rim, *_scan(ids, classes, rim))


def sample_street() -> Panoptic:
    """A made-up frame, to trace a network and to check an engine."""
    ids = np.ones((HEIGHT, WIDTH), np.uint16)
    ids[120:170, 230:290], ids[110:160, 380:395], ids[140:, 420:] = 2, 3, 4
    classes = np.array([ENTITY_CLASSES.index(name) for name in ("road", "car", "person", "sidewalk")], np.uint8)
    return Panoptic(0, sample_picture(WIDTH, HEIGHT)[0], ids, classes, CameraGuess().camera(WIDTH, HEIGHT))
