"""How far each entity is: from a depth sensor where one saw it, or else from where it stands and how tall it looks.

Directions are tangents seen from the camera in the vehicle's axes: `bearing` is left over ahead, and `rise` is up over
ahead. So nothing here depends on the picture's size or the lens.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.inverse_depth import InverseDepth
from hats.depth.outlines import FLAT, HEIGHT, UNDERFOOT, WIDTH, Outlines, class_flags
from hats.depth.sources import FARTHEST, NEAREST
from hats.panoptic.regions import nearest_resized
from hats.scene.camera import Camera
from hats.scene.classes import ENTITY_CLASSES

USUAL_HEIGHTS = {
    "person": (1.70, 0.09), "rider": (1.50, 0.15), "car": (1.60, 0.12), "truck": (3.0, 0.3), "bus": (3.2, 0.12),
    "train": (3.6, 0.15), "motorcycle": (1.2, 0.2), "bicycle": (1.05, 0.2),
    "traffic light": (0.95, 0.3), "traffic sign": (0.7, 0.45),
}  # fmt: skip
"""Metres, and the relative spread about them."""

TILT_SPREAD = {True: 0.015, False: 0.06}
"""Radians between the road and the assumed ground plane, with and without a calibration."""

BUMP_SPREAD, CAMBER_SPREAD = 0.006, 0.02
"""Radians by which one entity's foot is off the frame's ground plane, and more for each unit of its bearing.

These and the calibrated tilt's spread are those of the boxes in 148 nuScenes scenes.
"""

LOWEST_MOUNTED, NARROWEST_MOUNTED = 2.6, 0.4
"""Metres: the least height of a sign's or light's top above the road, and its least width."""

MOUNTED = class_flags("traffic light", "traffic sign")
_HEIGHTS, _SPREADS = np.array([USUAL_HEIGHTS.get(name, (np.inf, 1.0)) for name in (*ENTITY_CLASSES, "")]).T
_SKY, _PERSON, _BINS = ENTITY_CLASSES.index("sky"), ENTITY_CLASSES.index("person"), 384
_BIN = float(np.log(FARTHEST / NEAREST)) / _BINS


@dataclass(frozen=True)
class Ranges:
    """A row for each id. Nearness is one over the metres ahead of the camera."""

    tilt: float  # the rise of the road's horizon
    bearings: NDArray[np.float64]  # (N + 1, 2) of the left and right edges
    rises: NDArray[np.float64]  # (N + 1, 2) of the top and bottom, above that horizon
    standing: NDArray[np.float64]  # the share of its foot that is seen on the ground
    by_foot: NDArray[np.float64]
    by_height: NDArray[np.float64]
    by_floor: NDArray[np.float64]  # of the first ground below it, which it cannot be nearer than
    nearness: NDArray[np.float64]  # the best estimate
    measured: NDArray[np.bool_]  # whether that is a sensor's


def directions(camera: Camera, u: NDArray, v: NDArray) -> tuple[NDArray, NDArray]:
    """The bearing and rise of pixels."""
    rays = camera.rays(u, v)
    ahead = np.maximum(rays[..., 0], 0.05)
    return rays[..., 1] / ahead, rays[..., 2] / ahead


def camera_height(camera: Camera) -> float:
    return max(float(camera.pose[2, 3]), 0.1)


def _tilt(votes: NDArray, spreads: NDArray, prior: float) -> tuple[float, float]:
    """Every road user of a usual height says where the horizon is. A robust mean of these, and its own spread."""
    tilt, weights = 0.0, 1 / spreads**2
    for _ in range(4):
        tilt = float(weights @ votes / (weights.sum() + prior**-2))
        weights = 1 / (spreads**2 + (votes - tilt) ** 2 / 2)
    return tilt, float(weights.sum() + prior**-2) ** -0.5


@njit(cache=True, nogil=True)
def _sensed(ids: NDArray, inverse: NDArray, count: int) -> NDArray:
    """Each entity's inverse depth at the nearest third of its readings; 0 where it has too few."""
    histograms = np.zeros((count, _BINS), np.int32)
    for v in range(inverse.shape[0]):
        for u in range(inverse.shape[1]):
            if inverse[v, u] > 0:
                histograms[ids[v, u], min(max(int(-np.log(inverse[v, u] * NEAREST) / _BIN), 0), _BINS - 1)] += 1
    result = np.zeros(count)
    for entity in range(count):
        nearer = np.cumsum(histograms[entity])
        if nearer[-1] >= 3:
            result[entity] = np.exp(-(np.searchsorted(nearer, nearer[-1] / 3) + 0.5) * _BIN) / NEAREST
    return result


def ranges_of(outlines: Outlines, depth: InverseDepth | None = None) -> Ranges:
    camera, classes, mounting = outlines.camera, outlines.classes, camera_height(outlines.camera)
    left, top, right, bottom = (outlines.boxes + np.array([-0.5, -0.5, 0.5, 0.5])).T
    middle = (left + right) / 2
    columns, rows = [left, right, middle, middle, middle], [bottom, bottom, top, bottom, outlines.floors + 0.5]
    bearings, rises = directions(camera, np.array(columns), np.array(rows))
    standing = outlines.beneath @ UNDERFOOT.astype(float) / np.maximum(outlines.beneath.sum(axis=1), 1)
    stands = (standing > 0.35) & ~MOUNTED[classes]
    whole = (top > 0) & (bottom < HEIGHT - 1) & (left > 0) & (right < WIDTH - 1)

    by_height = np.maximum(rises[2] - rises[3], 0) / _HEIGHTS[classes]
    # Signs and lights come in stacks, which look like one near one. Their width and their mounting say otherwise.
    by_mounting = np.where(rises[2] > 0, rises[2] / max(LOWEST_MOUNTED - mounting, 0.1), np.inf)
    by_width = (bearings[0] - bearings[1]) / NARROWEST_MOUNTED
    by_height = np.where(MOUNTED[classes], np.minimum.reduce([by_height, by_mounting, by_width]), by_height)
    height_spread = np.hypot(by_height * _SPREADS[classes], 1 / camera.fy / _HEIGHTS[classes])
    voters = stands & whole & (by_height > 1 / 60)
    bumps = np.hypot(BUMP_SPREAD, CAMBER_SPREAD * bearings[3])
    vote_spreads = np.hypot(mounting * height_spread, bumps)[voters]
    tilt, tilt_spread = _tilt((rises[3] + mounting * by_height)[voters], vote_spreads, TILT_SPREAD[camera.calibrated])

    by_foot, by_floor = np.maximum((tilt - rises[3:]) / mounting, 1 / FARTHEST)
    # A foot that says "much further" is up a hill, and a person's height that says so is a child's.
    foot_variance = (tilt_spread**2 + bumps**2) / mounting**2 + np.maximum(by_height - by_foot, 0) ** 2 / 2
    height_variance = height_spread**2 + (classes == _PERSON) * np.maximum(by_foot - by_height, 0) ** 2
    trust = height_variance / (height_variance + foot_variance)
    # What is partly hidden looks both shorter and higher up than it is, so the nearer estimate is the better one.
    nearness = np.where(voters, trust * by_foot + (1 - trust) * by_height, np.maximum(by_foot, by_height))
    nearness = np.where(outlines.carried & ~stands & (by_floor > 1 / 80), by_floor, nearness)
    afloat = ~stands & ~FLAT[classes] & (by_height == 0) & ~outlines.carried
    nearness = np.where(afloat, np.maximum(by_foot, by_floor / 2), nearness)

    measured = np.zeros(len(classes), bool)
    if depth is not None:
        ids = nearest_resized(outlines.ids, depth.values.shape[1], depth.values.shape[0])
        sensed = _sensed(ids, depth.values, len(classes))
        measured = (sensed > 0) & ~FLAT[classes]
        nearness = np.where(measured, sensed / np.maximum(camera.rays(middle, bottom)[:, 0], 0.05), nearness)
    nearness = np.where(classes == _SKY, 0, nearness).clip(1 / FARTHEST, 1 / NEAREST)
    return Ranges(tilt, bearings[:2].T, rises[2:4].T - tilt, standing, by_foot, by_height, by_floor, nearness, measured)


def ground_plane_depth(outlines: Outlines, ranges: Ranges, width: int, height: int) -> NDArray[np.float32]:
    """Inverse depth with no sensor: the ground plane, with every other entity upright at its distance."""
    camera, ids = outlines.camera.resized(width, height), nearest_resized(outlines.ids, width, height)
    across, down, origin = (camera.ray_steps @ (ranges.tilt, 0, -1) / camera_height(camera)).tolist()
    ground = origin + across * np.arange(width, dtype=np.float32) + down * np.arange(height, dtype=np.float32)[:, None]
    upright = np.where(UNDERFOOT[outlines.classes], 0, ranges.nearness).astype(np.float32).take(ids)
    return np.where(upright > 0, upright, np.maximum(ground, np.float32(1 / FARTHEST)))
