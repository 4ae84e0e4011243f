"""The 3D view, as plain descriptions of RViz markers in `base_link`.

Python takes long over each marker and each point, so all boxes of one level share one list of lines.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hats.fusion.hazards import Hazards
from hats.fusion.surroundings import Points, outlines
from hats.hazard.graph import SceneGraph
from hats.qxg.frame import QxgFrame
from hats.render.colours import COLOURS, PAPER, PATH, WARNING, WEIGHTS, WORDS, Colour
from hats.render.plan import Box, Plan, plan_of
from hats.render.wording import MOST_TAGS, RANKED, tag_of
from hats.scene.classes import PROMINENT
from hats.scene.tracks import EgoBody

Vector = tuple[float, float, float]

THINNEST = 0.04  # m
_RING = [0, 1, 1, 2, 2, 3, 3, 0]
_CAGE = [*_RING, *(corner + 4 for corner in _RING), 0, 4, 1, 5, 2, 6, 3, 7]
_UNPLACED = {"left": 12 + 4j, "right": 12 - 4j}


@dataclass(frozen=True, eq=False)
class Marker:
    """The fields mean what they do in visualization_msgs/Marker."""

    namespace: str
    id: int
    kind: str  # cube, line_list, line_strip or text
    colour: tuple[float, float, float, float]
    scale: Vector
    position: Vector = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    points: NDArray[np.float64] = field(default_factory=lambda: np.zeros((0, 3)))
    text: str = ""


def _rgba(colour: Colour, alpha: float = 1.0) -> tuple[float, float, float, float]:
    return colour[0] / 255, colour[1] / 255, colour[2] / 255, alpha


def _raised(points: Points, height: NDArray | float) -> NDArray[np.float64]:
    return np.stack(np.broadcast_arrays(points.real, points.imag, height), axis=-1)


def _text(namespace: str, number: int, text: str, colour: Colour, height: float, place: complex, z: float) -> Marker:
    return Marker(namespace, number, "text", _rgba(colour), (0.0, 0.0, height), (place.real, place.imag, z), text=text)


def _cube(namespace: str, number: int, box: Box, colour: Colour, alpha: float) -> Marker:
    length, width, height = (max(side, 0.1) for side in box.size)
    position = (box.centre.real, box.centre.imag, box.level)
    return Marker(namespace, number, "cube", _rgba(colour, alpha), (length, width, height), position, box.yaw)


def _lines(namespace: str, number: int, points: NDArray, colour: Colour, alpha: float, weight: float) -> Marker:
    return Marker(namespace, number, "line_list", _rgba(colour, alpha), (THINNEST * weight, 0.0, 0.0), points=points)


def _boxes(plan: Plan) -> Iterator[Marker]:
    """Prominent hazards are cages, and the rest are outlines on the ground."""
    for number, (severity, colour) in enumerate(COLOURS.items()):
        if boxes := [box for box in plan.hazards + plan.quiet if box.severity == severity]:
            centres, levels, sizes, yaws = map(
                np.array, zip(*((b.centre, b.level, b.size, b.yaw) for b in boxes), strict=True)
            )
            heights = levels[:, None] + sizes[:, 2:] * np.repeat([-0.5, 0.5], 4)
            corners = _raised(np.tile(outlines(centres, sizes, yaws), 2), heights)
            points = corners[:, _CAGE if severity in PROMINENT else _RING].reshape(-1, 3)
            yield _lines("boxes", number, points, colour, 1.0 if severity else 0.6, WEIGHTS[severity])


def _tag_place(box: Box | None, side: str, rank: int, ego: Box) -> tuple[complex, float]:
    """Over the box's far end. The view is from behind the ego, so what follows it is tagged beside it."""
    if box is None:
        return _UNPLACED.get(side, 12 + 0j), 1.5 * rank
    if rank <= RANKED and box.centre.real < ego.centre.real - ego.size[0]:
        return ego.centre - 1.8 * (rank - 1) - 6.5j, -1.0
    return box.centre + box.size[0] / 2, box.level + box.size[2] / 2


def _hazards(plan: Plan, hazards: Hazards) -> Iterator[Marker]:
    boxes = {box.hazard.id: box for box in plan.hazards if box.hazard}
    for rank, hazard in enumerate(hazards.hazards[:MOST_TAGS], 1):
        if hazard.severity in PROMINENT:
            box, colour, text = boxes.get(hazard.id), COLOURS[hazard.severity], "\n".join(tag_of(hazard, rank))
            place, top = _tag_place(box, hazard.side, rank, plan.ego)
            if rank > RANKED:
                yield _text("minor_tags", rank, text, colour, 0.4, place, top + 0.4)
                continue
            yield _text("tags", rank, text, colour, 0.7, place, top + 1.3)
            if box:
                yield _cube("hazards", rank, box, colour, 0.6)


def _edges(plan: Plan) -> Iterator[Marker]:
    if plan.edges:
        ends = np.array([(plan.ego.centre, end) for end in plan.edges]).ravel()
        yield _lines("qxg", 0, _raised(ends, 0.1), PAPER, 0.25, 0.75)
    if plan.cause is not None:
        yield _lines("cause", 0, _raised(np.array([plan.ego.centre, plan.cause]), 0.8), PAPER, 1.0, 4)


def _words(plan: Plan, hazards: Hazards, warnings: Sequence[str]) -> Iterator[Marker]:
    tail = plan.ego.centre - plan.ego.size[0] / 2
    if hazards.explanation:
        yield _text("explanation", 0, textwrap.fill(hazards.explanation, 75), PAPER, 0.6, tail - 2.5, 0.0)
    if warnings:
        yield _text("warnings", 0, "\n".join(f"! {warning}" for warning in warnings), WARNING, 0.9, tail + 14, 9.0)
    for number, (severity, colour) in enumerate(COLOURS.items()):
        yield _text("legend", number, WORDS[severity], colour, 0.55, tail + 5 - 1.1 * number + 11j, 0.0)


def markers(
    hazards: Hazards,
    frame: QxgFrame | None,
    graph: SceneGraph | None,
    body: EgoBody,
    *,
    paused: bool = False,
    warnings: Sequence[str] = (),
) -> list[Marker]:
    """The whole view. A marker of the view before that is not among these has to be deleted."""
    plan = plan_of(hazards, frame, body, graph)
    drawn = [_cube("ego", 0, plan.ego, PAPER, 0.85)]
    if len(plan.path):
        drawn.append(
            Marker("path", 0, "line_strip", _rgba(PATH), (3 * THINNEST, 0.0, 0.0), points=_raised(plan.path, 0.02))
        )
    notices = [*(["paused"] if paused else []), *warnings, *hazards.warnings]
    return [*drawn, *_boxes(plan), *_hazards(plan, hazards), *_edges(plan), *_words(plan, hazards, notices)]
