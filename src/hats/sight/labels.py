"""A frame's labelled lane and looks. labels/README.md has the format."""

from dataclasses import dataclass

import numpy as np

from hats.datasets.label_files import Mark, list_of, mark_of, word_of
from hats.scene.classes import ENTITY_CLASSES
from hats.sight.looks import LOOKS, POSSIBLE


@dataclass(frozen=True)
class LookLabel(Mark):
    look: int


@dataclass(frozen=True)
class SightLabels:
    lane: tuple[tuple[float, ...], ...]  # sections of row, left and right, as fractions of the image; or none
    looks: tuple[LookLabel, ...]


def _look(record: object) -> LookLabel:
    mark = mark_of(record)
    possible = tuple(np.array(LOOKS)[POSSIBLE[mark[0]]].tolist())
    if not possible:
        raise ValueError(f"a {ENTITY_CLASSES[mark[0]]} has no look")
    return LookLabel(*mark, LOOKS.index(possible[word_of(record, "look", possible)]))


def _section(numbers: object) -> tuple[float, ...]:
    section = tuple(map(float, numbers)) if isinstance(numbers, list) else ()
    if len(section) != 3 or not (0 <= section[0] <= 1 and -2 < section[1] < section[2] < 3):
        raise ValueError(f"the lane's section {numbers} must be [row, left, right], in fractions of the image")
    return section


def sight_labels(record: object) -> SightLabels:
    lane = tuple(map(_section, list_of(record, "lane", [])))
    if lane and len({section[0] for section in lane}) < max(len(lane), 2):
        raise ValueError("a lane needs two or more sections, each on a row of its own")
    return SightLabels(lane, tuple(map(_look, list_of(record, "entities", []))))
