"""Label files: one JSON record a frame, which marks an entity by its class and a point inside it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from hats.datasets.cityscapes import Frame, frames_in
from hats.panoptic.entities import Panoptic
from hats.panoptic.ground_truth import from_instance_ids
from hats.panoptic.segmenter import reduced
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.errors import InputError

SPLITS = ("train", "val")
REACH = 0.005
"""How far from a mark's point its entity may be, as a share of the image's width."""

Content = TypeVar("Content")


@dataclass(frozen=True)
class Mark:
    entity_class: int
    u: float
    v: float


@dataclass(frozen=True)
class LabelledFrame(Generic[Content]):
    frame: Frame
    split: str
    labels: Content

    def true_masks(self) -> tuple[Panoptic, NDArray[np.uint16]]:
        """At the size that the segmenter gives, and as they are stored."""
        instance_ids = self.frame.instance_ids()
        assert instance_ids is not None
        return from_instance_ids(reduced(self.frame.picture()), instance_ids), instance_ids


def _plain(text: object) -> str:
    return "_".join(str(text).lower().replace("-", " ").replace("_", " ").split())


def field_of(record: object, key: str, default: object = None) -> Any:
    fields = {_plain(name): value for name, value in record.items()} if isinstance(record, Mapping) else {}
    if fields.get(key) is None and default is None:
        raise ValueError(f"{key} is missing")
    return default if fields.get(key) is None else fields[key]


def list_of(record: object, key: str, default: list | None = None) -> list:
    if not isinstance(items := field_of(record, key, default), list):
        raise ValueError(f"{key} must be a list")
    return items


def word_of(record: object, key: str, vocabulary: tuple[str, ...]) -> int:
    word, words = _plain(field_of(record, key)), [_plain(known) for known in vocabulary]
    if word not in words:
        raise ValueError(f"{key} is {field_of(record, key)!r}; choose from {', '.join(vocabulary)}")
    return words.index(word)


def _fraction(record: object, key: str) -> float:
    value = float(field_of(record, key))
    if not 0 <= value <= 1:
        raise ValueError(f"{key} is {value}, and must be a fraction of the image from 0 to 1")
    return value


def mark_of(record: object) -> tuple[int, float, float]:
    return word_of(record, "class", ENTITY_CLASSES), _fraction(record, "u"), _fraction(record, "v")


def read_records(path: Path, content_of: Callable[[object], Content]) -> dict[str, tuple[str, Content]]:
    """Each frame's split and content. A record may run over several lines, as an editor may lay it out."""
    text, frames, position = path.read_text("utf-8-sig", errors="replace"), {}, 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            record, end = json.JSONDecoder().raw_decode(text, position)
            if isinstance(record, list):
                raise ValueError("write one record a frame, with no list around them")
            name = str(field_of(record, "frame")).strip()
            if name in frames:
                raise ValueError(f"frame {name} is labelled twice")
            frames[name] = SPLITS[word_of(record, "split", SPLITS)], content_of(record)
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            line = text.count("\n", 0, position) + 1
            raise InputError(f"{path}, in the JSON record at line {line}: {error}") from None
        position = end
    return frames


def labelled_frames(folder: Path, path: Path, content_of: Callable[[object], Content]) -> list[LabelledFrame[Content]]:
    records = read_records(path, content_of)
    frames = [frame for frame in frames_in(folder) if frame.name in records and "gtFine_instanceIds" in frame.files]
    if not frames:
        raise InputError(f"{folder} has no image with instanceIds masks for any of the frames in {path}")
    return [LabelledFrame(frame, *records[frame.name]) for frame in frames]


def entity_of(mark: Mark, panoptic: Panoptic) -> int:
    """The id of the entity of the mark's class that is nearest to its point, or 0 if none is within `REACH`."""
    height, width = panoptic.ids.shape
    x, y, reach = min(int(mark.u * width), width - 1), min(int(mark.v * height), height - 1), REACH * width
    top, left = max(y - int(reach), 0), max(x - int(reach), 0)
    window = panoptic.ids[top : y + int(reach) + 1, left : x + int(reach) + 1]
    rows, columns = np.nonzero(np.append(False, panoptic.classes == mark.entity_class)[window])
    distances = np.hypot(rows + top - y, columns + left - x)
    if not len(rows) or distances.min() > reach:
        return 0
    return int(window[rows[distances.argmin()], columns[distances.argmin()]])
