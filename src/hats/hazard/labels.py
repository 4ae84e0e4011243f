"""Hazard labels: a point inside each relevant entity, and its relation. labels/README.md has the format."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.datasets.label_files import LabelledFrame, Mark, list_of, mark_of, word_of
from hats.hazard.graph import SceneGraph
from hats.panoptic.entities import Panoptic
from hats.scene.classes import CAMERA_SIDES, MECHANISMS, SEVERITIES


@dataclass(frozen=True)
class Label(Mark):
    """Its words are numbers into the vocabularies."""

    mechanism: int
    side: int
    severity: int


HazardFrame = LabelledFrame[tuple[Label, ...]]


def hazard_labels(record: object) -> tuple[Label, ...]:
    return tuple(
        Label(
            *mark_of(entity),
            word_of(entity, "mechanism", MECHANISMS),
            word_of(entity, "side", CAMERA_SIDES),
            word_of(entity, "severity", SEVERITIES),
        )
        for entity in list_of(record, "entities")
    )


def _deepest_point(mask: NDArray[np.bool_]) -> tuple[float, float]:
    depths = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    row, column = divmod(int(depths.argmax()), depths.shape[1])
    return round((column + 0.5) / mask.shape[1], 4), round((row + 0.5) / mask.shape[0], 4)


def draft_record(frame: str, panoptic: Panoptic, graph: SceneGraph) -> dict[str, Any]:
    """A scene graph in the labels' format, for a person to correct."""
    entities = []
    for entity in graph.entities:
        if entity.relevant:
            u, v = _deepest_point(panoptic.ids == entity.id)
            relation = {"mechanism": entity.mechanism, "side": entity.side, "severity": entity.severity}
            entities.append({"class": entity.label, "u": u, "v": v, **relation})
    return {"frame": frame, "split": "train", "entities": entities}
