"""Where each entity is against the ego path, in metres, and what lies between the two."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import FLAT, HEIGHT, SURFACES, UNDERFOOT, WIDTH, Outlines
from hats.depth.ranging import Ranges, camera_height
from hats.hazard.road import Road
from hats.scene.classes import FIRST_THING
from hats.sight.lane import Lane

BANDS = np.array([9.0, 14.0, 22.0, 35.0, 60.0])
"""Metres ahead at which each band of a footprint ends."""

ASIDE = 20.0
"""The offset that stands for no footprint at all."""

_BETWEEN, _BEYOND = np.linspace(0.1, 0.95, 10), np.linspace(0.3, 3, 5)
"""Where surfaces are sampled: shares of the way from the path to an entity, and metres past it."""

_MEANS = np.repeat(np.diag([1 / len(_BETWEEN), 1 / len(_BEYOND)]), (len(_BETWEEN), len(_BEYOND)), 1).astype(np.float32)


@dataclass(frozen=True)
class Layout:
    """A row for each id. Offsets are metres to the left of the path."""

    nearest: NDArray[np.float64]  # (N + 1, 3) its nearest part, in base_link
    along: NDArray[np.float64]
    edges: NDArray[np.float64]  # (N + 1, 2) the offsets of its left and right edges
    footprints: NDArray[np.float64]  # (N + 1, bands) the offset of its visible foot that is closest to the path
    between: NDArray[np.float32]  # (N + 1, groups) the share of each surface from the path to it
    beyond: NDArray[np.float32]  # the same for the three metres past its far side


@njit(cache=True, nogil=True)
def _feet(ids: NDArray, classes: NDArray, rim: NDArray, rays: NDArray, tilt: float, height: float) -> tuple:
    """The pixels where an entity meets the ground: whose each is, and its metres ahead and left of the camera."""
    owners, places, count = np.empty(len(rim), np.intp), np.empty((2, len(rim))), 0
    for pixel in rim[: np.searchsorted(rim, (HEIGHT - 1) * WIDTH)]:
        v, u = pixel // WIDTH, pixel % WIDTH
        entity, below = ids[v, u], ids[v + 1, u]
        if not entity or not (FLAT[classes[entity]] or (entity != below and UNDERFOOT[classes[below]])):
            continue
        if entity == below == ids[v, max(u - 1, 0)] == ids[v, min(u + 1, WIDTH - 1)] == ids[v - 1, u]:
            continue  # only the picture ends here
        ahead = u * rays[0, 0] + (v + 0.5) * rays[1, 0] + rays[2, 0]
        left = u * rays[0, 1] + (v + 0.5) * rays[1, 1] + rays[2, 1]
        drop = tilt * ahead - (u * rays[0, 2] + (v + 0.5) * rays[1, 2] + rays[2, 2])
        if drop * BANDS[-1] > height * abs(ahead):
            owners[count], places[0, count], places[1, count] = entity, height / drop * ahead, height / drop * left
            count += 1
    return owners[:count], places[0, :count], places[1, :count]


@njit(cache=True, nogil=True)
def _least(groups: NDArray, values: NDArray, count: int) -> NDArray:
    """For each group, the row of its least value, or -1."""
    rows = np.full(count, -1)
    for row, group in enumerate(groups):
        if rows[group] < 0 or values[row] < values[rows[group]]:
            rows[group] = row
    return rows


def _footing(outlines: Outlines, tilt: float, lane: Lane, origin: NDArray) -> tuple[NDArray, NDArray]:
    """`Layout.footprints`, and each id's nearest point on the ground, or NaN."""
    count, rays = len(outlines.classes), outlines.camera.ray_steps
    owners, ahead, left = _feet(outlines.ids, outlines.classes, outlines.rim, rays, tilt, origin[2])
    nearest = _least(owners, ahead**2 + left**2, count)
    ahead, left = ahead + origin[0], left + origin[1]
    offsets = lane.offsets(ahead, left)
    closest = _least(owners * len(BANDS) + BANDS[:-1].searchsorted(ahead), np.abs(offsets), count * len(BANDS))
    footprints = np.append(offsets, ASIDE)[closest].reshape(count, -1)
    feet = np.column_stack([np.append(ahead, np.nan)[nearest], np.append(left, np.nan)[nearest]])
    return np.where(np.abs(footprints) < ASIDE, footprints, ASIDE), feet


def layout_of(outlines: Outlines, ranges: Ranges, lane: Lane) -> Layout:
    origin = np.array([*outlines.camera.pose[:2, 3], camera_height(outlines.camera)])
    footprints, feet = _footing(outlines, ranges.tilt, lane, origin)

    ahead = 1 / ranges.nearness
    along, lefts = ahead + origin[0], ahead[:, None] * ranges.bearings
    edges = lane.offsets(along[:, None], lefts + origin[1])
    # A thing beside the path shows its flank, so the edge that is nearer in the picture is in truth its far corner.
    aside = np.clip(0, lefts[:, 1], lefts[:, 0])
    nearest = np.column_stack([ahead, aside, np.maximum(ahead * ranges.rises[:, 1], -origin[2])]) + origin
    sprawls = (outlines.classes < FIRST_THING) & np.isfinite(feet[:, 0]) & ~ranges.measured & (ranges.by_height == 0)
    nearest[sprawls, :2], nearest[sprawls, 2] = feet[sprawls], 0

    inner = np.clip(0, edges[:, 1], edges[:, 0])[:, None]
    outer = np.where(inner > 0, edges[:, :1], edges[:, 1:])
    offsets = np.hstack([inner * _BETWEEN, outer + np.sign(outer) * _BEYOND])
    classes = Road(outlines, ranges.tilt, lane).classes_at(0.97 * along[:, None], offsets)
    between, beyond = (_MEANS @ SURFACES.take(classes, axis=0)).swapaxes(0, 1)
    return Layout(nearest, along, edges, footprints, between, beyond)
