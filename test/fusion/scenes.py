"""Small scenes with exact motion, for the tests of fusion and drawing."""

from dataclasses import dataclass, replace

import numpy as np

from hats.explain.explanation import Explanation
from hats.fusion.fuser import Fuser
from hats.hazard.graph import Entity, SceneGraph
from hats.qxg.frame import QxgFrame
from hats.scene.camera import CameraGuess
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import EGO, NANOSECONDS, EgoBody, Tracks

BODY = EgoBody()
CAMERA = CameraGuess().camera(1024, 512)
SIZES = {"car": (4.4, 1.8, 1.5), "pedestrian": (0.6, 0.6, 1.75), "bicycle": (1.8, 0.6, 1.7)}


@dataclass(frozen=True)
class User:
    """Its place and velocity are x + iy in base_link."""

    id: str
    label: str
    place: complex
    velocity: complex = 0j
    yaw: float | None = None
    acceleration: float = 0.0
    yaw_rate: float = 0.0
    lift: float = 0.0

    @property
    def size(self):
        return SIZES.get(self.label, (0.5, 0.5, 1.0))

    @property
    def heading(self):
        return float(np.angle(self.velocity)) if self.yaw is None else self.yaw


def ahead(gap, label="car"):
    """The x of a road user whose near end is that far from the bumper."""
    return BODY.bumper + gap + User("", label, 0).size[0] / 2


def stamp(t):
    return round((100 + t) * NANOSECONDS)


def frame(*users, t=0.0, speed=10.0, acceleration=0.0, yaw_rate=0.0, origin=0j, heading=0.0):
    """`origin` and `heading` are where base_link is in the world."""
    users = (User(EGO, "car", BODY.ego_offset, speed, 0.0, acceleration, yaw_rate), *users)
    turn = np.exp(1j * heading)
    places = origin + turn * np.array([user.place for user in users])
    velocities = turn * np.array([user.velocity for user in users])
    sizes = np.array([(BODY.ego_length, BODY.ego_width, BODY.ego_height), *(user.size for user in users[1:])])
    levels = sizes[:, 2] / 2 + [user.lift for user in users]
    boxes = np.c_[places.real, places.imag, levels, sizes, [user.heading + heading for user in users]]
    classes = np.array([TRACK_CLASSES.index(user.label) for user in users], np.uint8)
    return QxgFrame(
        Tracks(stamp(t), tuple(user.id for user in users), classes, boxes),
        np.c_[velocities.real, velocities.imag],
        np.array([user.acceleration for user in users]),
        np.array([user.yaw_rate for user in users]),
        np.full(len(users), 5.0),
        (),
        np.zeros((0, len(users), len(users)), np.uint8),
    )


def entity(number, label, place, severity="caution", mechanism="rear_end", side="front", size=(4.4, 1.8, 1.5), **more):
    """As the camera would see an upright box with that centre."""
    signs = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
    pixels = CAMERA.project(signs * size + (place.real, place.imag, 0))[0] / (CAMERA.width, CAMERA.height)
    nearest = (place.real - size[0] / 2, place.imag - np.clip(place.imag, -size[1] / 2, size[1] / 2), 0.0)
    verdict = (mechanism, side, severity) if severity else (None, None, None)
    distance = float(np.hypot(*(nearest[:2] - CAMERA.pose[:2, 3])))
    box = tuple(np.r_[pixels.min(axis=0), pixels.max(axis=0)].clip(0, 1).tolist())
    return Entity(number, label, 0.9 if severity else 0.1, *verdict, 0.5, distance, nearest, box, **more)


def light(colour, gap, severity="imminent"):
    place = complex(BODY.bumper + gap, -2)
    return entity(1, "traffic light", place, severity, "control", "right", (0.3, 0.4, 3.0), light=colour)


def graph(*entities, t=0.0, **more):
    return SceneGraph(stamp(t), entities, CAMERA, "ground_plane", **more)


def explanation(action, t=0.0, **more):
    return replace(Explanation(stamp(t), EGO, action, "straight", "No road user explains this."), **more)


def observe(fuser, *inputs):
    for each in inputs:
        kinds = {QxgFrame: fuser.observe_frame, SceneGraph: fuser.observe_graph, Explanation: fuser.observe_explanation}
        kinds[type(each)](each)
    return fuser.hazards()


def fused(*inputs):
    return observe(Fuser(), *inputs)
