"""What a close-up of an entity can show, and the close-ups themselves."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import HEIGHT, WIDTH, Outlines, class_flags

LIGHTS = ("red", "amber", "green")
SIGNALS = (*LIGHTS, "for_others", "unlit")
SIGNS = (
    "stop", "give_way", "crossing", "limit", "warning", "arrow", "prohibition", "priority", "beacon", "parking",
    "information", "back",
)  # fmt: skip
FACINGS = ("towards", "away", "left", "right")
LOOKS = (*SIGNALS, *SIGNS, *FACINGS)
"""A name's position is its number in stored models."""

KINDS = {
    "lights": (("traffic light",), SIGNALS),
    "signs": (("traffic sign",), SIGNS),
    "people": (("person", "rider"), FACINGS),
    "vehicles": (("car", "truck", "bus", "train"), FACINGS),
}
POSSIBLE = np.any([np.outer(class_flags(*names), np.isin(LOOKS, looks)) for names, looks in KINDS.values()], axis=0)
"""(classes, looks)"""

MIRRORED = np.array([LOOKS.index({"left": "right", "right": "left"}.get(look, look)) for look in LOOKS])

CLOSE_UPS, SIZE = 32, 32
"""How many entities of a frame are looked at, and the pixels along a close-up's side."""

_SMALL_BY_NATURE = class_flags("traffic light", "traffic sign")


def worth_a_look(outlines: Outlines) -> NDArray[np.intp]:
    """The ids of the entities that are largest for their class, and nearest to straight ahead."""
    left, top, right, bottom = outlines.boxes.T
    aside = np.abs((left + right) / 2 - outlines.camera.cx) / outlines.camera.fx
    sizes = (bottom - top + 1) * (1 + _SMALL_BY_NATURE[outlines.classes]) / (0.15 + aside)
    possible = np.flatnonzero(POSSIBLE[outlines.classes].any(axis=1) & (bottom - top >= 2))
    return possible[np.argsort(-sizes[possible], kind="stable")[:CLOSE_UPS]]


def pixel_boxes(outlines: Outlines, rgb: NDArray) -> NDArray[np.float64]:
    """Each id's left, top, right and bottom border in this picture."""
    return outlines.borders * np.tile(np.array(rgb.shape[1::-1]) / (WIDTH, HEIGHT), 2)


def close_up(rgb: NDArray, box: NDArray) -> NDArray:
    """The box and a margin, stretched to a square."""
    left, top, right, bottom = box.tolist()
    across, down = 0.12 * (right - left) + 1, 0.12 * (bottom - top) + 1
    rows = slice(min(max(round(top - down), 0), len(rgb) - 1), max(round(bottom + down), 1))
    columns = slice(min(max(round(left - across), 0), rgb.shape[1] - 1), max(round(right + across), 1))
    return cv2.resize(cv2.resize(rgb[rows, columns], (2 * SIZE, 2 * SIZE)), (SIZE, SIZE))


def slenderness(boxes: NDArray) -> NDArray[np.float32]:
    """What the stretching hides."""
    spans = np.maximum(boxes[..., 2:] - boxes[..., :2], 1)
    return np.log(spans[..., 1] / spans[..., 0]).astype(np.float32)


def light_shown(looks: NDArray, is_cut_at_top: bool) -> str | None:
    """From one traffic light's chance of each look. With its top out of the picture, its amber lamp passes for red."""
    lamps = looks[: len(LIGHTS)] * (not is_cut_at_top, 1, 1)
    return LIGHTS[int(lamps.argmax())] if lamps.max() > 0.5 else None
