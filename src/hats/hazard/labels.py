"""Hazard labels: one JSON line a frame, with a point inside each relevant entity. labels/README.md has the format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.hazard.graph import SceneGraph
from hats.panoptic.entities import Panoptic
from hats.scene.classes import CAMERA_SIDES, ENTITY_CLASSES, MECHANISMS, SEVERITIES
from hats.scene.errors import InputError

SPLITS = ("train", "val")
REACH = 0.005
"""How far from a label's point its entity may be, as a share of the image's width."""


@dataclass(frozen=True)
class Label:
    """Its words are numbers into the vocabularies."""

    entity_class: int
    u: float
    v: float
    mechanism: int
    side: int
    severity: int


@dataclass(frozen=True)
class FrameLabels:
    split: str
    labels: tuple[Label, ...]


def _plain(text: object) -> str:
    return "_".join(str(text).lower().replace("-", " ").replace("_", " ").split())


def _field(record: object, key: str) -> Any:
    fields = {_plain(name): value for name, value in record.items()} if isinstance(record, Mapping) else {}
    if fields.get(key) is None:
        raise ValueError(f"{key} is missing")
    return fields[key]


def _word(record: object, key: str, vocabulary: tuple[str, ...]) -> int:
    word, words = _plain(_field(record, key)), [_plain(known) for known in vocabulary]
    if word not in words:
        raise ValueError(f"{key} is {_field(record, key)!r}; choose from {', '.join(vocabulary)}")
    return words.index(word)


def _fraction(record: object, key: str) -> float:
    value = float(_field(record, key))
    if not 0 <= value <= 1:
        raise ValueError(f"{key} is {value}, and must be a fraction of the image from 0 to 1")
    return value


def _label(record: object) -> Label:
    return Label(
        _word(record, "class", ENTITY_CLASSES),
        _fraction(record, "u"),
        _fraction(record, "v"),
        _word(record, "mechanism", MECHANISMS),
        _word(record, "side", CAMERA_SIDES),
        _word(record, "severity", SEVERITIES),
    )


def read_labels(path: Path) -> dict[str, FrameLabels]:
    """By frame name. A record may run over several lines, as it does once an editor has laid it out."""
    text, frames, position = path.read_text("utf-8-sig", errors="replace"), {}, 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            record, end = json.JSONDecoder().raw_decode(text, position)
            if isinstance(record, list):
                raise ValueError("write one record a frame, with no list around them")
            name = str(_field(record, "frame")).strip()
            if name in frames:
                raise ValueError(f"frame {name} is labelled twice")
            if not isinstance(entities := _field(record, "entities"), list):
                raise ValueError("entities must be a list")
            frames[name] = FrameLabels(SPLITS[_word(record, "split", SPLITS)], tuple(map(_label, entities)))
        except (ValueError, TypeError, RecursionError) as error:
            line = text.count("\n", 0, position) + 1
            raise InputError(f"{path}, in the JSON record at line {line}: {error}") from None
        position = end
    return frames


def entity_of(label: Label, panoptic: Panoptic) -> int:
    """The id of the entity of the label's class that is nearest to its point, or 0 if none is within `REACH`."""
    height, width = panoptic.ids.shape
    x, y, reach = min(int(label.u * width), width - 1), min(int(label.v * height), height - 1), REACH * width
    top, left = max(y - int(reach), 0), max(x - int(reach), 0)
    window = panoptic.ids[top : y + int(reach) + 1, left : x + int(reach) + 1]
    rows, columns = np.nonzero(np.append(False, panoptic.classes == label.entity_class)[window])
    distances = np.hypot(rows + top - y, columns + left - x)
    if not len(rows) or distances.min() > reach:
        return 0
    return int(window[rows[distances.argmin()], columns[distances.argmin()]])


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
