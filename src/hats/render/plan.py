"""The scene on the ground, as both the markers and the bird's-eye view show it."""

from dataclasses import dataclass

import numpy as np

from hats.fusion.hazards import Hazard, Hazards
from hats.fusion.surroundings import Points, Surroundings, outlines
from hats.hazard.graph import SceneGraph
from hats.qxg.frame import QxgFrame
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING
from hats.scene.ego_path import EgoPath
from hats.scene.tracks import NANOSECONDS, EgoBody

QUIET_RANGE = 50.0  # m
MOST_QUIET = 40  # irrelevant boxes, nearest first
MOST_HAZARDS = 24
MOST_EDGES = 8
PATH_TIME = 3.0  # s

_USUAL_SIZES = {
    "person": (0.6, 0.6, 1.75),
    "rider": (0.8, 0.6, 1.75),
    "car": (4.3, 1.8, 1.5),
    "truck": (6.0, 2.3, 2.8),
    "bus": (10.0, 2.5, 3.0),
    "train": (12.0, 2.5, 3.2),
    "motorcycle": (2.0, 0.8, 1.2),
    "bicycle": (1.7, 0.6, 1.1),
    "pole": (0.25, 0.25, 2.5),
    "traffic light": (0.4, 0.4, 1.0),
    "traffic sign": (0.2, 0.7, 0.7),
}
_KERB_SIZE = (2.0, 0.3, 0.15)
_THINGS = ENTITY_CLASSES[FIRST_THING:]


@dataclass(frozen=True)
class Box:
    centre: complex  # in base_link
    level: float  # of the centre
    size: tuple[float, float, float]
    yaw: float = 0.0
    hazard: Hazard | None = None

    @property
    def severity(self) -> str | None:
        return self.hazard.severity if self.hazard else None

    def outline(self) -> Points:
        return outlines(np.array([self.centre]), np.array([self.size]), np.array([self.yaw]))[0]


@dataclass(frozen=True)
class Plan:
    ego: Box
    path: Points  # the outline of the ground that the ego is about to cover
    hazards: tuple[Box, ...]  # highest priority first; a hazard of unknown place is left out
    quiet: tuple[Box, ...]
    edges: tuple[complex, ...]  # the far ends of the ego's nearest QXG edges
    cause: complex | None


def _guessed_box(label: str, position: tuple[float, float, float], hazard: Hazard | None = None) -> Box:
    """A box of its class's usual size, behind the nearest part that the camera saw."""
    x, y, z = position
    label = "person" if label == "pedestrian" else label
    length, width, height = size = _USUAL_SIZES.get(label, _KERB_SIZE if label in ENTITY_CLASSES else (1.0, 1.0, 1.0))
    if label in _THINGS and not (hazard and hazard.track):
        x, y = x + length / 2, y + min(max(y, -width / 2), width / 2)
    level = max(z, height / 2) if label in ("traffic light", "traffic sign") else height / 2
    return Box(complex(x, y), level, size, hazard=hazard)


def _corridor(path: EgoPath, speed: float, body: EgoBody) -> Points:
    start = body.bumper if speed > -0.5 else body.bumper - body.ego_length
    along = start + np.linspace(0, 1, 12) * max(abs(speed) * PATH_TIME, 3.0) * (1 if speed > -0.5 else -1)
    left, right = (path.points(along, side * body.ego_width / 2) @ np.array([1, 1j]) for side in (1, -1))
    return np.concatenate([left, right[::-1]])


def _seen_only(hazards: Hazards, graph: SceneGraph | None) -> tuple[Box, ...]:
    """The irrelevant road users of the camera, for when there are no tracks to show."""
    if graph is None or graph.stamp != hazards.camera_stamp or hazards.camera_condition != "ok":
        return ()
    named = {hazard.entity for hazard in hazards.hazards}
    things = [entity for entity in graph.entities if entity.label in _THINGS and entity.id not in named]
    boxes = [_guessed_box(thing.label, thing.position) for thing in things if thing.position]
    return tuple(
        sorted((box for box in boxes if abs(box.centre) < QUIET_RANGE), key=lambda box: abs(box.centre))[:MOST_QUIET]
    )


def plan_of(hazards: Hazards, frame: QxgFrame | None, body: EgoBody, graph: SceneGraph | None = None) -> Plan:
    """A frame that is stale, or of another time than the hazards, is not drawn."""
    is_fresh = frame and hazards.tracks_state == "ok" and abs(frame.tracks.stamp - hazards.stamp) < NANOSECONDS
    around = Surroundings.of(frame, body).at(hazards.stamp) if frame and is_fresh else None
    body = around.body if around else body
    ego = Box(complex(body.ego_offset), body.ego_height / 2, (body.ego_length, body.ego_width, body.ego_height))
    rows = {name: row for row, name in enumerate(around.ids)} if around else {}

    def box(row: int, hazard: Hazard | None = None) -> Box:
        assert around
        length, width, height = around.sizes[row].tolist()
        return Box(
            complex(around.centres[row]),
            float(around.levels[row]),
            (length, width, height),
            float(around.yaws[row]),
            hazard,
        )

    boxes = tuple(
        box(rows[each.track], each) if each.track in rows else _guessed_box(each.label, each.position, each)
        for each in hazards.hazards
        if each.position
    )[:MOST_HAZARDS]
    cause = next((each.centre for each in boxes if each.hazard and each.hazard.id == hazards.cause_hazard), None)
    if around is None:
        return Plan(ego, np.zeros(0, complex), boxes, _seen_only(hazards, graph), (), cause)
    if hazards.cause_track in rows:
        cause = complex(around.centres[rows[hazards.cause_track]])
    distances = np.abs(around.centres - ego.centre)
    nearest = [row for row in np.argsort(distances).tolist() if distances[row] < QUIET_RANGE]
    named = {each.track for each in hazards.hazards}
    quiet = tuple(map(box, [row for row in nearest if around.ids[row] not in named][:MOST_QUIET]))
    edges = tuple(around.centres[nearest[:MOST_EDGES]].tolist())
    return Plan(ego, _corridor(around.path, around.speed, body), boxes, quiet, edges, cause)
