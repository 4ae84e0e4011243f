"""Where each entity is against the ego path, in metres, and what lies between the two."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import FLAT, HEIGHT, SURFACES, UNDERFOOT, WIDTH, Outlines
from hats.depth.ranging import Ranges, camera_height
from hats.hazard.road import Road
from hats.scene.classes import FIRST_THING
from hats.sight.lane import AHEAD, HALF_WIDTH, Lane

BANDS = np.array([9.0, 14.0, 22.0, 35.0, 60.0])
"""Metres ahead at which each band of a footprint ends."""

ASIDE = 20.0
"""The offset that stands for no footprint at all."""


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
def _footprints(
    ids: NDArray, classes: NDArray, rays: NDArray, origin: NDArray, tilt: float, centres: NDArray, half_widths: NDArray
) -> tuple[NDArray, NDArray]:
    """`rays` holds the ray of pixel (0, 0), and its change with a column and with a row."""
    offsets, nearest = np.full((len(classes), len(BANDS)), ASIDE), np.full((len(classes), 3), np.inf)
    for v in range(HEIGHT - 1):
        for u in range(WIDTH):
            entity, below = ids[v, u], ids[v + 1, u]
            if entity == below and (entity == ids[v, max(u - 1, 0)] == ids[v, min(u + 1, WIDTH - 1)] == ids[v - 1, u]):
                continue
            if not entity or not (FLAT[classes[entity]] or (entity != below and UNDERFOOT[classes[below]])):
                continue
            ahead = rays[0, 0] + u * rays[1, 0] + (v + 0.5) * rays[2, 0]
            drop = tilt * ahead - (rays[0, 2] + u * rays[1, 2] + (v + 0.5) * rays[2, 2])
            if drop * BANDS[-1] <= origin[2] * abs(ahead):
                continue
            x, y = origin[2] / drop * ahead, origin[2] / drop * (rays[0, 1] + u * rays[1, 1] + (v + 0.5) * rays[2, 1])
            if np.hypot(x, y) < nearest[entity, 2]:
                nearest[entity] = x + origin[0], y + origin[1], np.hypot(x, y)
            along = min(max(x + origin[0], 0.0), AHEAD[-2])
            metre, past = int(along), along % 1
            centre = (1 - past) * centres[metre] + past * centres[metre + 1]
            left = (y + origin[1] - centre) * HALF_WIDTH / half_widths[metre]
            band = min(np.searchsorted(BANDS, along), len(BANDS) - 1)
            if abs(left) < abs(offsets[entity, band]):
                offsets[entity, band] = left
    return offsets, nearest


def layout_of(outlines: Outlines, ranges: Ranges, lane: Lane) -> Layout:
    camera, road = outlines.camera, Road(outlines, ranges.tilt)
    origin = np.array([*camera.pose[:2, 3], camera_height(camera)])
    rays = camera.rays(np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0]))
    rays[1:] -= rays[0]
    footprints, feet = _footprints(
        outlines.ids, outlines.classes, rays, origin, ranges.tilt, lane.centres, lane.half_widths
    )

    ahead = 1 / ranges.nearness
    corners = np.stack([np.broadcast_to(ahead[:, None], (len(ahead), 2)), ahead[:, None] * ranges.bearings], axis=-1)
    along, edges = ahead + origin[0], lane.offsets(corners + origin[:2])
    # A thing beside the path shows its flank, so the edge that is nearer in the picture is in truth its far corner.
    aside = np.clip(0, corners[:, 1, 1], corners[:, 0, 1])
    nearest = np.column_stack([ahead, aside, np.maximum(ahead * ranges.rises[:, 1], -origin[2])]) + origin
    sprawls = (outlines.classes < FIRST_THING) & np.isfinite(feet[:, 2]) & ~ranges.measured & (ranges.by_height == 0)
    nearest[sprawls] = feet[sprawls] * (1, 1, 0)

    inner = np.clip(0, edges[:, 1], edges[:, 0])[:, None]
    outer = np.where(inner > 0, edges[:, :1], edges[:, 1:])
    offsets = np.hstack([inner * np.linspace(0.1, 0.95, 10), outer + np.sign(outer) * np.linspace(0.3, 3, 5)])
    surfaces = SURFACES[road.classes_at(lane.points(0.97 * along[:, None], offsets))]
    return Layout(nearest, along, edges, footprints, surfaces[:, :10].mean(axis=1), surfaces[:, 10:].mean(axis=1))
