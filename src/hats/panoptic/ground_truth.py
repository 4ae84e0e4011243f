"""Cityscapes' instanceIds coding: a label id, or a label id times 1000 plus the instance's number."""

import numpy as np
from numpy.typing import NDArray

from hats.panoptic.entities import Panoptic
from hats.panoptic.layout import BONNET
from hats.panoptic.regions import NO_CLASS, entities_of, nearest_resized
from hats.scene.camera import Picture
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING

LABEL_IDS = (7, 8, 11, 12, 13, 17, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 31, 32, 33)
"""Cityscapes' label id of each entity class."""

EGO_VEHICLE, CARAVAN, TRAILER = 1, 29, 30


def label_ids(instance_ids: NDArray) -> NDArray:
    return np.where(instance_ids >= 1000, instance_ids // 1000, instance_ids)


def _class_table(strict: bool) -> NDArray[np.uint8]:
    table = np.full(1 << 16, NO_CLASS, np.uint8)
    table[list(LABEL_IDS)] = range(len(LABEL_IDS))
    if not strict:
        table[[CARAVAN, TRAILER]] = ENTITY_CLASSES.index("truck")
        table[EGO_VEHICLE] = BONNET
    return table[label_ids(np.arange(1 << 16))]


SCORED_CLASS = _class_table(strict=True)
"""An instance id's class as the Cityscapes benchmark has it."""

TAUGHT_CLASS = _class_table(strict=False)
"""The same with the bonnet, and with caravans and trailers as trucks: on the road they are vehicles like any other."""


def from_instance_ids(picture: Picture, instance_ids: NDArray) -> Panoptic:
    """Known masks as entities. Each connected part of a crowd is one entity."""
    height, width = picture.rgb.shape[:2]
    coded = nearest_resized(instance_ids.astype(np.uint16, copy=False), width, height)
    ids, classes = entities_of(TAUGHT_CLASS[coded], np.where(coded >= 1000, coded, 0).astype(np.uint16))
    return Panoptic(picture.stamp, picture.rgb, ids, classes, picture.camera)


def to_instance_ids(panoptic: Panoptic) -> NDArray[np.uint16]:
    codes = np.array([0, *(LABEL_IDS[label] for label in panoptic.classes)])
    things = np.flatnonzero(codes >= LABEL_IDS[FIRST_THING])
    codes[things] = codes[things] * 1000 + np.arange(len(things)) % 1000
    return codes.astype(np.uint16)[panoptic.ids]
