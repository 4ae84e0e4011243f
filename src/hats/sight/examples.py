"""Labelled frames cut down to what the sight network learns from, and varied as another camera would show them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hats.datasets.label_files import LabelledFrame, entity_of
from hats.depth.outlines import NOTHING, outlines_of
from hats.depth.ranging import ranges_of
from hats.panoptic.augment import recoloured, sharpened
from hats.panoptic.entities import Panoptic
from hats.scene.classes import ENTITY_CLASSES
from hats.sight.labels import SightLabels
from hats.sight.looks import LOOKS, MIRRORED, SIZE, close_up, pixel_boxes, slenderness
from hats.sight.reader import lane_inputs
from hats.sight.road_view import (
    FROM_PIXELS,
    ROWS,
    STANDARD_HEIGHT,
    RoadView,
    at_stations,
    road_view,
    sections_in_view,
    warped,
)

LONGEST_PATCH = 3 * SIZE
_LIGHT = ENTITY_CLASSES.index("traffic light")


@dataclass(frozen=True)
class LaneExample:
    view: RoadView
    sections: NDArray[np.float64]  # of drop, left bearing and right bearing
    left_hand_traffic: bool

    def varied(self, random: np.random.Generator) -> tuple[NDArray, ...]:
        """Inputs and then targets, as if the camera were mirrored, turned, moved aside or a little miscalibrated."""
        mirror, zoom = random.choice([-1, 1]), np.exp(random.normal(0, 0.07))
        shear, turn, tilt = random.normal(0, (0.25 / STANDARD_HEIGHT, 0.022, 0.004))
        change = np.array([[mirror * zoom, shear, turn], [0, zoom * np.exp(random.normal(0, 0.04)), tilt], [0, 0, 1]])
        warp = np.linalg.inv(change @ FROM_PIXELS) @ FROM_PIXELS
        rgb, classes = _grainy(recoloured(warped(self.view.rgb, warp), random), random), warped(self.view.classes, warp)
        if random.random() < 0.15:  # a longer bonnet
            lowest = random.integers(3 * ROWS // 4, ROWS)
            rgb[lowest:], classes[lowest:] = random.integers(200), NOTHING
        drops, bearings = self.sections[:, :1], self.sections[:, 1:][:, ::mirror]
        moved = np.hstack([change[1, 1] * drops + tilt, mirror * zoom * bearings + shear * drops + turn])
        return *lane_inputs(RoadView(rgb, classes), self.left_hand_traffic != (mirror < 0)), *at_stations(moved)


@dataclass(frozen=True)
class LookExample:
    patch: NDArray
    box: NDArray[np.float64]  # within the patch
    entity_class: int
    look: int

    def varied(self, random: np.random.Generator) -> tuple[NDArray, ...]:
        """Inputs and then the target, with a box as rough as a segmenter's."""
        box = self.box + random.normal(0, 0.07, 4) * np.tile(self.box[2:] - self.box[:2] + 5, 2)
        box[2:] = np.maximum(box[2:], box[:2] + 2)
        rgb, mirror = _grainy(recoloured(close_up(self.patch, box), random), random), random.random() < 0.5
        look = MIRRORED[self.look] if mirror else self.look
        return rgb[:, ::-1] if mirror else rgb, np.array(self.entity_class), slenderness(box), np.array(look)


def _grainy(rgb: NDArray, random: np.random.Generator) -> NDArray:
    """Through a softer or a sharper lens."""
    return sharpened(rgb, random.uniform(-1, 1.5))


def _look_example(rgb: NDArray, box: NDArray, entity_class: int, look: int) -> LookExample:
    margin = 0.35 * (box[2:] - box[:2]) + 3
    (left, top), (right, bottom) = (box[:2] - margin).clip(0).astype(int), (box[2:] + margin).astype(int)
    patch = rgb[top:bottom, left:right]
    scale = min(1.0, LONGEST_PATCH / min(patch.shape[:2]))
    patch = cv2.resize(patch, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return LookExample(patch, (box - (left, top, left, top)) * scale, entity_class, look)


def _decoys(masks: Panoptic, random: np.random.Generator) -> list[LookExample]:
    """Anything but a light, labelled as an unlit one: a segmenter now and then takes a brick or a leaf for a light."""
    height, width = masks.ids.shape
    left, top, span = random.uniform((0, 0, 0.005 * width), (0.95 * width, 0.5 * height, 0.02 * width))
    box = np.array([left, top, left + span, top + span * random.uniform(1, 3)])
    under = masks.ids[int(box[1]) : int(box[3]) + 1, int(box[0]) : int(box[2]) + 1]
    if _LIGHT in np.append(NOTHING, masks.classes)[under]:
        return []
    return [_look_example(masks.rgb, box, _LIGHT, LOOKS.index("unlit"))]


def sight_examples(
    frames: Sequence[LabelledFrame[SightLabels]], left_hand_traffic: bool
) -> tuple[list[LaneExample], list[LookExample]]:
    lanes, looks, random = [], [], np.random.default_rng(0)
    for labelled in tqdm(frames, "preparing", mininterval=2):
        masks, _ = labelled.true_masks()
        outlines = outlines_of(masks)
        if labelled.labels.lane:
            tilt = ranges_of(outlines).tilt
            sections = sections_in_view(np.array(labelled.labels.lane), masks.camera, tilt)
            lanes.append(LaneExample(road_view(masks.rgb, outlines, tilt), sections, left_hand_traffic))
        boxes = pixel_boxes(outlines, masks.rgb)
        for label in labelled.labels.looks:
            if outlines.areas[entity := entity_of(label, masks)] and entity:
                looks.append(_look_example(masks.rgb, boxes[entity], label.entity_class, label.look))
                looks += _decoys(masks, random) if label.entity_class == _LIGHT and random.random() < 0.3 else []
    return lanes, looks
