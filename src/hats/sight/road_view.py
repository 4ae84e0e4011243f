"""The road ahead as one standard camera would see it: level, facing forward, and at a standard height.

Across the view runs the bearing, left over ahead. Down it runs the drop, the standard height over the metres ahead. So
the lane's network needs to know nothing of the real lens or mounting.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import Outlines
from hats.depth.ranging import camera_height, directions
from hats.scene.camera import Camera
from hats.sight.lane import Lane

COLUMNS, ROWS = 256, 64
STANDARD_HEIGHT = 1.22
WIDEST, HIGHEST, LOWEST = 0.46, -0.04, 0.2
"""The bearing at the view's sides, and the drop at its top and bottom."""

STATIONS = np.array([6.8, 8.5, 10.5, 13.0, 17.0, 22.0, 29.0, 38.0])
"""Metres ahead of the camera at which the network gives the bearings of the lane's edges."""

DROPS = STANDARD_HEIGHT / STATIONS
_ACROSS, _DOWN = 2 * WIDEST / COLUMNS, (LOWEST - HIGHEST) / ROWS
FROM_PIXELS = np.array([[-_ACROSS, 0, WIDEST - _ACROSS / 2], [0, _DOWN, HIGHEST + _DOWN / 2], [0, 0, 1]])
"""Takes a pixel of the view to its bearing and drop."""


@dataclass(frozen=True)
class RoadView:
    rgb: NDArray[np.uint8]  # (ROWS, COLUMNS, 3)
    classes: NDArray[np.uint8]  # (ROWS, COLUMNS)


def _to_picture(camera: Camera, tilt: float) -> NDArray:
    to_ray = np.array([[0, 0, 1], [1, 0, 0], [0, -camera_height(camera) / STANDARD_HEIGHT, tilt]])
    return camera.projection @ to_ray @ FROM_PIXELS


def warped(image: NDArray, to_image: NDArray, scale: int = 1) -> NDArray:
    """The view's pixels out of an image. Its edge is drawn out, as a border would tell the network how it was moved."""
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if image.ndim == 3 else cv2.INTER_NEAREST)
    return cv2.warpPerspective(image, to_image, (scale * COLUMNS, scale * ROWS), None, flags, cv2.BORDER_REPLICATE)


def road_view(rgb: NDArray, outlines: Outlines, tilt: float) -> RoadView:
    halving = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])  # so that thin markings are averaged, not lost
    doubled = warped(rgb, _to_picture(outlines.camera.resized(*rgb.shape[1::-1]), tilt) @ halving, scale=2)
    ids = warped(outlines.ids, _to_picture(outlines.camera, tilt))
    return RoadView(np.asarray(cv2.resize(doubled, (COLUMNS, ROWS)), np.uint8), outlines.classes.take(ids))


def sections_in_view(sections: NDArray, camera: Camera, tilt: float) -> NDArray:
    """A labelled lane's (row, left, right), as fractions of the picture, to (drop, left bearing, right bearing)."""
    bearings, rises = directions(camera, sections[:, 1:] * camera.width - 0.5, sections[:, :1] * camera.height - 0.5)
    return np.column_stack([(tilt - rises.mean(axis=1)) * STANDARD_HEIGHT / camera_height(camera), bearings])


def at_stations(sections: NDArray) -> tuple[NDArray, NDArray]:
    """The (stations, 2) bearings of a lane in the view, and whether each station lies within what was labelled."""
    sections = sections[np.argsort(sections[:, 0])]
    drops = sections[:, 0]
    lower = np.searchsorted(drops, DROPS).clip(1, len(drops) - 1)
    share = (DROPS - drops[lower - 1]) / np.maximum(drops[lower] - drops[lower - 1], 1e-4)
    bearings = sections[lower - 1, 1:] + share[:, None] * (sections[lower, 1:] - sections[lower - 1, 1:])
    centres, half_widths = bearings.mean(axis=1).clip(-0.7, 0.7), (bearings[:, 0] - bearings[:, 1]) / 2
    half_widths = np.maximum(half_widths, 1.1 / STATIONS)
    return centres[:, None] + half_widths[:, None] * (1, -1), drops[0] - 0.004 < DROPS


def lane_of(bearings: NDArray, doubts: NDArray, camera: Camera) -> Lane:
    x, y = camera.pose[:2, 3]
    return Lane.through(x + STATIONS, y + bearings * STATIONS[:, None], doubts * STATIONS)
