"""What the hazard network is told about a frame. All of it is in metres or angles, none in pixels."""

from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.inverse_depth import DEPTH_SOURCES, InverseDepth
from hats.depth.outlines import HEIGHT, SURFACES, WIDTH, Outlines, class_flags, outlines_of
from hats.depth.ranging import Ranges, camera_height, ground_plane_depth, ranges_of
from hats.hazard.layout import ASIDE, Layout, layout_of
from hats.hazard.mounts import riders_of
from hats.hazard.road import Road
from hats.panoptic.entities import Panoptic
from hats.panoptic.regions import nearest_resized
from hats.scene.ego_path import EgoPath
from hats.sight.lane import AHEAD, HALF_WIDTH, Lane
from hats.sight.looks import LOOKS
from hats.sight.reader import Read
from hats.sight.road_view import STANDARD_HEIGHT

CANDIDATES = 56
"""The network judges this many entities, the closest to the path. The rest are irrelevant."""

COLUMNS, ROWS = 32, 16
"""The size of the feature maps."""

GEOMETRY = 12
"""The first measures of an entity are the paper's geometry cue: its overlap with the path, and its proximity."""

FLAGS = 3
"""The scene's first numbers say which side traffic keeps to, and which source the depth has."""

_NEVER = class_flags("", "road", "building", "sky")
_SELDOM = class_flags("vegetation", "wall", "fence", "pole")
_STRIPS = np.geomspace(7, 30, 8)[:, None], np.linspace(-7, 7, 28)
_OUTLINE = np.geomspace(4, 40, 8)[:, None], np.array([HALF_WIDTH, -HALF_WIDTH])


@dataclass(frozen=True)
class Survey:
    """A frame measured. Rows are ids, 0 included."""

    outlines: Outlines
    ranges: Ranges
    lane: Lane
    layout: Layout
    riders: NDArray[np.intp]  # each id's rider, or itself
    looks: NDArray[np.float32]  # a ridden two-wheeler has its rider's
    depth: InverseDepth | None
    left_hand_traffic: bool


@dataclass(frozen=True)
class Cues:
    """Rows are candidates."""

    entities: NDArray[np.int64]  # their ids
    riders: NDArray[np.intp]  # the row of each one's rider, or its own
    classes: NDArray[np.int32]
    measures: NDArray[np.float32]  # (n, measures)
    scene: NDArray[np.float32]  # the road's shape, the side of traffic and the depth's source
    rgb: NDArray[np.uint8]  # (4 ROWS, 4 COLUMNS, 3)
    depth: NDArray[np.float16]  # (2 ROWS, 2 COLUMNS) in 1/m
    rows: NDArray[np.uint8]  # (8 ROWS, 8 COLUMNS) each pixel's candidate plus 1
    path: NDArray[np.uint8]  # (ROWS, COLUMNS) the path's mask


def survey(
    panoptic: Panoptic,
    read: Read,
    left_hand_traffic: bool,
    depth: InverseDepth | None = None,
    path: EgoPath | None = None,
) -> Survey:
    outlines = outlines_of(panoptic)
    ranges = ranges_of(outlines, depth)
    sight, riders = read(panoptic.rgb, outlines, ranges.tilt, left_hand_traffic), riders_of(outlines)
    lane = sight.lane.checked_against(path) if path else sight.lane
    layout = layout_of(outlines, ranges, lane)
    return Survey(outlines, ranges, lane, layout, riders, sight.looks[riders], depth, left_hand_traffic)


def _shares(counts: NDArray) -> NDArray:
    return np.sqrt(counts @ SURFACES / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _measures(seen: Survey) -> NDArray[np.float32]:
    outlines, ranges, layout = seen.outlines, seen.ranges, seen.layout
    left, right = layout.edges.T
    inner, metres = np.clip(0, right, left), 1 / ranges.nearness
    overlap = (np.minimum(left, HALF_WIDTH) - np.maximum(right, -HALF_WIDTH)).clip(0)
    closest = np.take_along_axis(layout.footprints, np.abs(layout.footprints).argmin(axis=1)[:, None], axis=1)[:, 0]
    spans = outlines.boxes[:, 2:] - outlines.boxes[:, :2] + 1
    angles = spans / (outlines.camera.fx, outlines.camera.fy)
    rises = ranges.rises + (camera_height(outlines.camera) - STANDARD_HEIGHT) * ranges.nearness[:, None]
    has_foot = layout.footprints != ASIDE
    geometry = [
        overlap / (left - right + 0.05), overlap, np.log(metres), ranges.nearness.clip(0, 0.4),
        *np.arcsinh([left, right, (left + right) / 2, inner]), np.log(np.abs(inner) + 0.5),
        np.log(np.abs(closest) + 0.5), np.arcsinh(closest) * (closest != ASIDE), np.log(np.abs(left + right) / 2 + 0.5),
    ]  # fmt: skip
    shape = [
        np.log(angles), np.log(angles[:, 0] / angles[:, 1]), outlines.areas / spans.prod(axis=1),
        np.log(angles * metres[:, None]), np.arcsinh(rises * metres[:, None]), np.arcsinh(10 * rises),
        np.arcsinh(10 * layout.edges * ranges.nearness[:, None]), outlines.boxes == (0, 0, WIDTH - 1, HEIGHT - 1),
    ]  # fmt: skip
    footing = [
        np.log(np.column_stack([ranges.by_foot, ranges.by_height, ranges.by_floor]) + 0.01), ranges.standing,
        outlines.carried, np.log(np.abs(layout.footprints) + 0.5), np.arcsinh(layout.footprints) * has_foot,
    ]  # fmt: skip
    surroundings = [
        _shares(outlines.touching), _shares(outlines.beneath), layout.beyond,
        np.log1p(2 * layout.between * np.abs(inner).clip(0, ASIDE)[:, None]),
    ]  # fmt: skip
    return np.column_stack([*geometry, *shape, *footing, *surroundings, *_unbent(seen), *_heading(seen)]).astype(
        np.float32
    )


def _unbent(seen: Survey) -> list[NDArray]:
    """The lane may be wrong, so the network also learns how sure it is, and where each entity is without it."""
    lane, ahead = seen.lane, seen.layout.along.clip(0, 60)
    left, right = lane.lefts(ahead[:, None], seen.layout.edges).T
    slope = (lane.centre_at(ahead + 3) - lane.centre_at(ahead - 3)) / 6
    places = np.arcsinh([lane.centre_at(ahead), 10 * slope, (left + right) / 2, np.clip(0, right, left)])
    return [*places, np.abs(places[3]), lane.half_width_at(ahead), np.log(np.interp(ahead, AHEAD, lane.doubts) + 0.1)]


def _heading(seen: Survey) -> list[NDArray]:
    """Its looks, and what else says where it is going, such as the side of the road that it is on."""
    facing_left = seen.looks[:, LOOKS.index("left")] - seen.looks[:, LOOKS.index("right")]
    centres = seen.layout.edges.mean(axis=1)
    facing_the_lane = -facing_left * np.tanh(centres)
    ridden = seen.riders != np.arange(len(seen.riders))
    return [seen.looks, facing_the_lane, ridden, np.arcsinh(centres) * (-1 if seen.left_hand_traffic else 1)]


def _scene(seen: Survey, road: Road) -> NDArray[np.float32]:
    """How much of each lane's strip is road or pavement, near and far."""
    surfaces = SURFACES[:, :2].take(road.classes_at(*_STRIPS), axis=0)
    profile = surfaces.reshape(2, 4, 7, 4, 2).sum(axis=1).sum(axis=2).ravel() / 16
    source = seen.depth.source if seen.depth else "ground_plane"
    flags = [seen.left_hand_traffic, source == DEPTH_SOURCES[0], source == "points"]
    return np.concatenate([flags, profile], dtype=np.float32)


def _path_mask(road: Road) -> NDArray[np.uint8]:
    rows, columns, _ = road.pixels(*_OUTLINE)
    sides = np.array([columns * COLUMNS // WIDTH, rows * ROWS // HEIGHT], np.int32).T
    corners = np.concatenate([sides[0], sides[1, ::-1]])
    return cv2.fillPoly(np.zeros((ROWS, COLUMNS), np.uint8), [corners], (1,)).astype(np.uint8)


def _depth_map(seen: Survey) -> NDArray:
    if seen.depth is None:
        return ground_plane_depth(seen.outlines, seen.ranges, 2 * COLUMNS, 2 * ROWS)
    values = nearest_resized(seen.depth.values, 8 * COLUMNS, 8 * ROWS)
    return cv2.dilate(values, np.ones((4, 4)))[2::4, 2::4]  # each block's nearest, so that sparse points survive


def cues_of(seen: Survey, rgb: NDArray[np.uint8]) -> Cues:
    outlines, layout, road = seen.outlines, seen.layout, Road(seen.outlines, seen.ranges.tilt, seen.lane)
    aside = np.minimum(np.abs(layout.edges).min(axis=1) * (layout.edges.prod(axis=1) > 0), ASIDE)
    remoteness = (3 * aside + layout.along) * (1 + 2 * _SELDOM[outlines.classes]) / (outlines.areas + 1) ** 0.2
    possible = np.flatnonzero(~_NEVER[outlines.classes] & (outlines.areas > 0))
    entities = possible[np.argsort(remoteness[possible], kind="stable")[:CANDIDATES]]
    row_of = np.zeros(len(outlines.classes), np.uint8)
    row_of[entities] = np.arange(1, len(entities) + 1)
    rider_rows = row_of[seen.riders[entities]].astype(np.intp) - 1
    return Cues(
        entities,
        np.where(rider_rows < 0, np.arange(len(entities)), rider_rows),
        outlines.classes[entities].astype(np.int32),
        _measures(seen)[entities],
        _scene(seen, road),
        cv2.resize(cv2.resize(rgb, (WIDTH // 2, HEIGHT // 2)), (4 * COLUMNS, 4 * ROWS)).astype(np.uint8),
        _depth_map(seen).astype(np.float16),
        row_of.take(outlines.ids[::2, ::2]),
        _path_mask(road),
    )


@njit(cache=True, nogil=True)
def _count_pixels(rows: NDArray, masks: NDArray) -> None:
    for v in range(8 * ROWS):
        for u in range(8 * COLUMNS):
            masks[rows[v, u], v // 8 * COLUMNS + u // 8] += 1


def network_inputs(cues: Cues) -> tuple[NDArray, ...]:
    """Padded to `CANDIDATES` with the class -1. The masks are the path's, the ego's, and each entity's."""
    count, rows, cells = len(cues.entities), CANDIDATES, ROWS * COLUMNS
    classes, measures = np.full(rows, -1, np.int32), np.zeros((rows, cues.measures.shape[1]), np.float32)
    classes[:count], measures[:count] = cues.classes, cues.measures
    masks = np.zeros((rows + 2, cells), np.float32)
    _count_pixels(cues.rows, masks[1:])
    masks[:2] = 0
    masks[0] = cues.path.ravel()
    masks[1, -2 * COLUMNS :] = 1  # the ego vehicle is not segmented: this is the strip nearest to it
    return classes, measures, cues.scene, cues.rgb, cues.depth.astype(np.float32), masks
