"""One frame of tracks as the ego vehicle has it around it. Points on the ground are complex: x + iy in `base_link`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hats.qxg.frame import QxgFrame
from hats.scene.classes import TRACK_CLASSES
from hats.scene.ego_path import EgoPath
from hats.scene.tracks import HEIGHT, LENGTH, NANOSECONDS, WIDTH, YAW, EgoBody, X, Y, Z

Points = NDArray[np.complex128]
Values = NDArray[np.float64]

_CORNERS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2


def as_xy(points: Points) -> Values:
    return np.stack([points.real, points.imag], axis=-1)


def outlines(centres: Points, sizes: Values, yaws: Values) -> Points:
    """(N, 4) corners, counter-clockwise from the front left."""
    corners = sizes[:, :1] * _CORNERS.real + 1j * sizes[:, 1:2] * _CORNERS.imag
    return centres[:, None] + corners * np.exp(1j * yaws)[:, None]


def clamped(points: Points, length: Values | float, width: Values | float) -> Points:
    """The nearest points of a rectangle that is centred on the origin."""
    return np.clip(points.real, -length / 2, length / 2) + 1j * np.clip(points.imag, -width / 2, width / 2)


def from_body(points: Points, body: EgoBody) -> Points:
    """The vector to each point from the nearest part of the ego's body."""
    return points - body.ego_offset - clamped(points - body.ego_offset, body.ego_length, body.ego_width)


@dataclass(frozen=True)
class Surroundings:
    """The arrays have one row for each road user but the ego."""

    stamp: int
    body: EgoBody
    speed: float  # the ego's, negative in reverse
    acceleration: float  # of its speed's size
    yaw_rate: float
    ids: tuple[str, ...]
    classes: NDArray[np.uint8]
    centres: Points
    levels: Values  # of the centres, above the ego's ground
    sizes: Values  # (N, 3) length, width, height
    yaws: Values
    velocities: Points  # over the ground
    accelerations: Values
    yaw_rates: Values
    ages: Values  # s for which each one's motion has been observed
    ego_age: float
    noise: float  # the tracker's, in metres
    parked: frozenset[str] = frozenset()  # the ids of what stands outside the path, once that has been assessed

    @classmethod
    def of(cls, frame: QxgFrame, body: EgoBody) -> "Surroundings":
        """The body's size is the frame's own; `body` says where `base_link` is in it."""
        ego, boxes = frame.tracks.boxes[0], frame.tracks.boxes[1:]
        inwards = np.exp(-1j * ego[YAW])
        velocities = frame.velocities @ np.array([1, 1j]) * inwards
        length, width, height = np.clip(ego[[LENGTH, WIDTH, HEIGHT]], 0.2, (30.0, 5.0, 6.0)).tolist()
        return cls(
            stamp=frame.tracks.stamp,
            body=EgoBody(length, width, height, body.ego_offset),
            speed=float(velocities[0].real),
            acceleration=float(frame.accelerations[0]),
            yaw_rate=float(frame.yaw_rates[0]),
            ids=frame.tracks.ids[1:],
            classes=frame.tracks.classes[1:],
            centres=(boxes[:, X] - ego[X] + 1j * (boxes[:, Y] - ego[Y])) * inwards + body.ego_offset,
            levels=boxes[:, Z] - ego[Z] + ego[HEIGHT] / 2,
            sizes=boxes[:, [LENGTH, WIDTH, HEIGHT]],
            yaws=boxes[:, YAW] - ego[YAW],
            velocities=velocities[1:],
            accelerations=frame.accelerations[1:],
            yaw_rates=frame.yaw_rates[1:],
            ages=frame.ages[1:],
            ego_age=float(frame.ages[0]),
            noise=frame.noise,
        )

    @cached_property
    def path(self) -> EgoPath:
        return EgoPath.from_motion(self.speed, self.yaw_rate)

    def label(self, row: int) -> str:
        return TRACK_CLASSES[self.classes[row]]

    def are(self, *labels: str) -> NDArray[np.bool_]:
        return np.array([label in labels for label in TRACK_CLASSES])[self.classes]

    def carried(self, points: Points, seconds: float) -> Points:
        """Where points that are fixed to the ground lie after the ego has driven on for that long."""
        turn = self.yaw_rate * seconds
        return (points - self.speed * seconds * np.exp(0.5j * turn)) * np.exp(-1j * turn)

    def at(self, stamp: int) -> "Surroundings":
        """The same a moment earlier or later."""
        seconds = (stamp - self.stamp) / NANOSECONDS
        return replace(
            self,
            stamp=stamp,
            centres=self.carried(self.centres + self.velocities * seconds, seconds),
            yaws=self.yaws - self.yaw_rate * seconds,
            velocities=self.velocities * np.exp(-1j * self.yaw_rate * seconds),
        )

    def corners(self) -> Values:
        """(N, 8, 3): each box's bottom outline, then its top one."""
        ground = np.tile(outlines(self.centres, self.sizes, self.yaws), 2)
        heights = self.levels[:, None] + self.sizes[:, 2:] * np.repeat([-0.5, 0.5], 4)
        return np.dstack([ground.real, ground.imag, heights])

    def gaps(self) -> Points:
        """The shortest vector from the ego's body to each box. It ends on a corner of one of the two."""
        body = self.body
        to_theirs = from_body(outlines(self.centres, self.sizes, self.yaws), body)
        own = body.ego_offset + body.ego_length * _CORNERS.real + 1j * body.ego_width * _CORNERS.imag
        turns = np.exp(1j * self.yaws)[:, None]
        seen = (own - self.centres[:, None]) / turns
        from_own = (clamped(seen, self.sizes[:, :1], self.sizes[:, 1:2]) - seen) * turns
        both = np.hstack([to_theirs, from_own])
        return both[np.arange(len(both)), np.abs(both).argmin(axis=1)]
