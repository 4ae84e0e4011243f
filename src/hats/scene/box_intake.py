"""From boxes as any source gives them to `Tracks` that the core can trust."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.scene.class_names import class_finder, parse_class_table
from hats.scene.classes import TRACK_CLASSES
from hats.scene.errors import InputError
from hats.scene.poses import Pose, forward_axes, moved, yaw_of
from hats.scene.settings import Settings, setting
from hats.scene.tracks import EGO, HEIGHT, LENGTH, WIDTH, YAW, EgoBody, Tracks, X, Y, Z

CAR = TRACK_CLASSES.index("car")
_FARTHEST = 1e8  # m; UTM northings reach 1e7
_SAME_PLACE = 1.0  # m
_TYPICAL = {
    "car": (4.5, 1.9, 1.6), "truck": (7.0, 2.5, 2.9), "bus": (11.0, 2.9, 3.4), "trailer": (10.0, 2.7, 3.6),
    "bicycle": (1.7, 0.6, 1.4), "motorcycle": (2.1, 0.8, 1.5), "pedestrian": (0.7, 0.7, 1.75),
}  # fmt: skip
_TYPICAL_SIZES = np.array([_TYPICAL.get(label, (0.5, 0.5, 1.0)) for label in TRACK_CLASSES])


@dataclass(frozen=True)
class BoxSettings(Settings):
    """How tracked boxes are taken in."""

    max_boxes: int = setting(1000, "Of more boxes than this in a frame, the nearest are kept", "", (1, 5000))
    class_table: tuple[str, ...] = setting((), "Your tracker's class names or numbers, each as NAME=CLASS")

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_class_table(self.class_table)


def ego_box(base_link: Pose, body: EgoBody) -> NDArray[np.float64]:
    x, y, z = base_link[:3, 3]
    yaw = yaw_of(base_link)
    centre = x + body.ego_offset * math.cos(yaw), y + body.ego_offset * math.sin(yaw), z + body.ego_height / 2
    return np.array([*centre, body.ego_length, body.ego_width, body.ego_height, yaw])


def upright_boxes(rows: NDArray[np.float64], frame: Pose, base_link: Pose) -> NDArray[np.float64]:
    """(N, 7) world boxes from (N, 10) rows of centre, quaternion and size in `frame`. Both poses are in the world.

    `Tracks` has no pitch or roll, so heights are taken above the ego's own ground plane. On a hill, a box then still
    projects to the right place in the camera.
    """
    boxes = np.empty((len(rows), 7))
    with np.errstate(invalid="ignore", over="ignore"):
        boxes[:, :3] = moved(frame, rows[:, :3])
        boxes[:, Z] = (boxes[:, :3] - base_link[:3, 3]) @ base_link[:3, 2] + base_link[2, 3]
        forward = forward_axes(rows[:, 3:7]) @ frame[:3, :3].T
    boxes[:, LENGTH:YAW] = rows[:, 7:]
    boxes[:, YAW] = np.arctan2(forward[:, 1], forward[:, 0])
    return boxes


class BoxIntake:
    """Mends what it can, since a dropped box would look like free road. `warn` hears of every change."""

    def __init__(self, settings: BoxSettings, warn: Callable[[str], None]) -> None:
        self.class_of = class_finder(settings.class_table, warn)
        self._limit = settings.max_boxes
        self._warn = warn

    def tracks(self, stamp: int, ids: Sequence[str], classes: NDArray[np.uint8], boxes: NDArray[np.float64]) -> Tracks:
        """Row 0 is the ego vehicle."""
        tracks = Tracks(stamp, (EGO, *ids[1:]), classes, boxes)
        if not (np.abs(boxes).max() < _FARTHEST and boxes[:, LENGTH:YAW].min() > 0):
            tracks = self._mended(tracks)
        if len(tracks.ids) - 1 > self._limit:
            self._warn(f"a frame has more boxes than max_boxes, so only the nearest {self._limit} are kept")
            distances = np.hypot(*(tracks.boxes[:, :Z] - tracks.boxes[0, :Z]).T)
            tracks = _only(tracks, np.sort(np.argsort(distances, kind="stable")[: self._limit + 1]))
        if len(set(tracks.ids)) < len(tracks.ids):
            tracks = self._with_unique_ids(tracks)
        return tracks

    def _mended(self, tracks: Tracks) -> Tracks:
        boxes = np.where(np.abs(tracks.boxes) < _FARTHEST, tracks.boxes, np.nan)
        if np.isnan(boxes[0, [X, Y, YAW]]).any():
            raise InputError("the ego vehicle's position or heading is NaN")
        placed = ~np.isnan(boxes[:, :Z]).any(axis=1)
        sizes = boxes[:, LENGTH:YAW]
        sizeless, headless = ~(sizes > 0), np.isnan(boxes[:, YAW])
        if not placed.all():
            self._warn("a box whose position is NaN or out of range is left out")
        if sizeless[placed, : WIDTH - LENGTH + 1].any():
            self._warn("a box whose size is zero, negative or NaN is given the usual size of its class")
        if headless[placed].any():
            self._warn("a box whose heading is NaN is given the ego vehicle's")
        sizes[sizeless] = _TYPICAL_SIZES[tracks.classes][sizeless]
        boxes[headless, YAW] = boxes[0, YAW]
        ground = np.nan_to_num(boxes[0, Z] - boxes[0, HEIGHT] / 2)
        boxes[:, Z] = np.where(np.isnan(boxes[:, Z]), ground + boxes[:, HEIGHT] / 2, boxes[:, Z])
        return _only(Tracks(tracks.stamp, tracks.ids, tracks.classes, boxes), np.flatnonzero(placed))

    def _with_unique_ids(self, tracks: Tracks) -> Tracks:
        self._warn("boxes in one frame share an id: a copy in the same place is left out, and any other becomes ID#2")
        rows: dict[str, int] = {}
        uses: Counter[str] = Counter()
        for row, name in enumerate(tracks.ids):
            if name in rows and math.dist(tracks.boxes[row, :Z], tracks.boxes[rows[name], :Z]) < _SAME_PLACE:
                continue
            unique = name
            while unique in rows:
                uses[name] += 1
                unique = f"{name}#{uses[name] + 1}"
            rows[unique] = row
        kept = list(rows.values())
        return Tracks(tracks.stamp, tuple(rows), tracks.classes[kept], tracks.boxes[kept])


def _only(tracks: Tracks, rows: NDArray[np.intp]) -> Tracks:
    return Tracks(tracks.stamp, tuple(tracks.ids[row] for row in rows), tracks.classes[rows], tracks.boxes[rows])
