"""Small synthetic streets, whose true geometry is known."""

import cv2
import numpy as np

from hats.panoptic.ground_truth import LABEL_IDS
from hats.scene.camera import Camera, Picture, mounted_at
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING

SIZES = {"car": (1.8, 1.55), "person": (0.6, 1.7), "pole": (0.2, 3.0), "truck": (2.4, 3.0)}


def camera(width=1024, height=512, focal=1130.0, z=1.25, pitch=0.04):
    return Camera(width, height, focal, focal, width / 2, height / 2, mounted_at(1.7, 0, z, pitch=pitch))


def street(lens, things=(), stamp=0):
    """A straight road between pavements, with upright (class, metres ahead of the camera, metres left) things."""
    coded = np.full((lens.height, lens.width), LABEL_IDS[ENTITY_CLASSES.index("sky")], np.uint16)

    def draw(code, corners):
        pixels = lens.project(np.add(corners, (1.7, 0, 0)))[0]
        cv2.fillPoly(coded, [np.rint(pixels * 16).astype(np.int32)], code, shift=4)

    for name, left, right in (("sidewalk", 30, -30), ("road", 5.2, -1.9)):
        draw(LABEL_IDS[ENTITY_CLASSES.index(name)], [(1, left, 0), (900, left, 0), (900, right, 0), (1, right, 0)])
    for number, (name, ahead, left) in sorted(enumerate(things), key=lambda item: -item[1][1]):
        (width, height), label = SIZES[name], ENTITY_CLASSES.index(name)
        code = LABEL_IDS[label] * 1000 + number if label >= FIRST_THING else LABEL_IDS[label]
        draw(code, [(ahead, left + y * width / 2, z * height) for y, z in ((1, 0), (1, 1), (-1, 1), (-1, 0))])
    shades = np.random.default_rng(0).integers(50, 150, (1 << 16, 1)) + np.array([0, 8, 0])
    return Picture(stamp, shades.astype(np.uint8)[coded], lens), coded
