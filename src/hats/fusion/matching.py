"""Which camera entity is which tracked box."""

from collections.abc import Iterator, Sequence

import numpy as np

from hats.fusion.surroundings import Surroundings, Values
from hats.hazard.graph import Entity, SceneGraph
from hats.scene.camera import Camera

_VEHICLES = ("car", "truck", "bus", "trailer", "other")
_TWO_WHEELERS = ("bicycle", "motorcycle")
_FURNITURE = ("barrier", "traffic_cone")
TRACKED_AS = {
    "person": ("pedestrian", *_TWO_WHEELERS),
    "rider": ("pedestrian", *_TWO_WHEELERS),
    **dict.fromkeys(("car", "truck", "bus", "train"), _VEHICLES),
    **dict.fromkeys(_TWO_WHEELERS, _TWO_WHEELERS),
    **dict.fromkeys(("pole", "traffic sign", "fence", "wall"), _FURNITURE),
}
"""What a tracker may call each entity."""

LEAST_SCORE = 0.2
PADDING = 0.008  # of the image's size, so that thin things which are a little apart still overlap


def overlaps(these: Values, those: Values, padding: float) -> tuple[Values, Values]:
    """(N, M) for image boxes: intersection over union, and the share of the first that lies in the second."""
    grown = np.array([-padding, -padding, padding, padding])
    one, other = these[:, None] + grown, those[None] + grown
    common = (np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])).clip(0).prod(axis=-1)
    first, second = ((box[..., 2:] - box[..., :2]).prod(axis=-1) for box in (one, other))
    return common / (first + second - common), common / first


def best_pairs(scores: Values, least: float) -> Iterator[tuple[int, int]]:
    """Rows with columns, one to one, best first."""
    rows, columns = np.nonzero(scores >= least)
    order = np.argsort(-scores[rows, columns], kind="stable")
    used_rows, used_columns = set(), set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in used_rows and column not in used_columns:
            used_rows.add(row)
            used_columns.add(column)
            yield row, column


def image_boxes(entities: Sequence[Entity]) -> Values:
    return np.array([entity.box for entity in entities]).reshape(-1, 4)


def _projected(around: Surroundings, camera: Camera) -> tuple[Values, Values]:
    """Each track's box in fractions of the image, and its nearest corner's distance, infinite when out of view."""
    corners = around.corners()
    pixels, depths = camera.project(corners)
    fractions = ((pixels + 0.5) / (camera.width, camera.height)).clip(0, 1)
    boxes = np.hstack([fractions.min(axis=1), fractions.max(axis=1)])
    in_view = (depths.max(axis=1) > 0.5) & (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    distances = np.linalg.norm(corners[..., :2] - camera.pose[:2, 3], axis=-1).min(axis=1)
    return boxes, np.where(in_view, distances, np.inf)


def match(graph: SceneGraph, around: Surroundings) -> dict[int, str]:
    """Each matched entity's track, best first. A track can have several: a rider and a bicycle, or a split car."""
    around = around.at(graph.stamp)
    entities = [entity for entity in graph.entities if entity.label in TRACKED_AS and entity.mechanism != "control"]
    if not entities or not around.ids:
        return {}
    boxes, distances = _projected(around, graph.camera)
    union, inside = overlaps(image_boxes(entities), boxes, PADDING)
    kinds = {label: around.are(*TRACKED_AS[label]) for label in {entity.label for entity in entities}}
    possible = np.array([kinds[entity.label] for entity in entities]) & np.isfinite(distances)
    # A camera's distance is rough, and too long when the feet are hidden, so it only weighs in.
    seen = np.array([entity.distance or np.nan for entity in entities])[:, None]
    ratios = np.nan_to_num(np.log((seen + 2) / (distances.clip(max=1e3) + 2)))
    agreement = possible * (0.4 + 0.6 * np.exp(-((ratios / 0.5) ** 2)))
    # Of a partly hidden object, the mask fills only a part of the box.
    scores = agreement * (0.8 * union + 0.2 * inside)
    matched = {entities[row].id: around.ids[column] for row, column in best_pairs(scores, LEAST_SCORE)}
    for row, column in enumerate((scores * (inside > 0.7) * (agreement > 0.7)).argmax(axis=1)):
        if inside[row, column] > 0.7 and agreement[row, column] > 0.7:
            matched.setdefault(entities[row].id, around.ids[column])
    return matched
