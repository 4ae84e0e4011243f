"""What a scenario is made of: a street, road users who follow routes on it, and the right answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Colour = tuple[int, int, int]

LANE = 3.5
"""The street runs along +x. The ego's lane is centred on y = 0, and the other lane on y = LANE."""


class Motion:
    """Travel along a route, at speeds given as (second, m/s) and joined by straight lines."""

    def __init__(self, route: Sequence[Point], speeds: Sequence[Point]) -> None:
        self._route = np.array(route, float)
        legs = np.diff(self._route, axis=0)
        self._marks = np.concatenate([[0], np.cumsum(np.hypot(*legs.T))])
        self._headings = np.unwrap(np.arctan2(legs[:, 1], legs[:, 0]))
        self._speeds = np.array(speeds, float).T

    def then(self, speeds: Sequence[Point]) -> "Motion":
        """The same, with later speeds added."""
        return Motion(self._route.tolist(), [*self._speeds.T.tolist(), *speeds])

    def speed(self, t: float) -> float:
        return float(np.interp(t, *self._speeds))

    def travelled(self, t: float) -> float:
        times = np.append(np.clip(np.append(0, self._speeds[0]), 0, t), t)
        speeds = np.interp(times, *self._speeds)
        return float(np.diff(times) @ (speeds[1:] + speeds[:-1]) / 2)

    def pose(self, t: float) -> tuple[float, float, float]:
        """x, y and yaw of the body's centre."""
        travelled = self.travelled(t)
        leg = min(int(np.searchsorted(self._marks, travelled, side="right")), len(self._headings)) - 1
        x, y = (float(np.interp(travelled, self._marks, axis)) for axis in self._route.T)
        return x, y, float(self._headings[leg])


def straight(x: float, y: float, heading: float = 0.0) -> list[Point]:
    return [(x, y), (x + 1000 * math.cos(heading), y + 1000 * math.sin(heading))]


def lane_change(x: float, y: float, begin: float, end: float, new_y: float) -> list[Point]:
    """From (x, y) along the street, moving over to `new_y` between x = `begin` and x = `end`."""
    shares = np.linspace(0, 1, 200)
    over = zip(begin + (end - begin) * shares, y + (new_y - y) * (1 - np.cos(np.pi * shares)) / 2, strict=True)
    return [(x, y), *over, (end + 1000, new_y)]


def left_turn(x: float, begin: float, radius: float) -> list[Point]:
    """From x along the ego's lane, then a quarter circle to the left from x = `begin`."""
    angles = np.linspace(0, np.pi / 2, 200)
    arc = zip(begin + radius * np.sin(angles), radius * (1 - np.cos(angles)), strict=True)
    return [(x, 0), *arc, (begin + radius, 1000)]


SIZES = {
    "car": (4.4, 1.8, 1.48),
    "truck": (5.6, 2.0, 2.4),
    "bicycle": (1.8, 0.6, 1.7),
    "pedestrian": (0.6, 0.6, 1.75),
}


@dataclass(frozen=True)
class Actor:
    id: str
    label: str  # of SIZES
    motion: Motion
    colour: Colour
    scale: float = 1.0
    tracked_from: float = 0.0  # s; the tracker cannot see it before

    def box(self, t: float) -> NDArray[np.float64]:
        x, y, yaw = self.motion.pose(t)
        length, width, height = np.multiply(SIZES[self.label], self.scale)
        return np.array([x, y, height / 2, length, width, height, yaw])


@dataclass(frozen=True)
class Street:
    """Positions are x, in metres."""

    right_kerb: float = -2.0  # y
    left_kerb: float = 7.5  # y; cars park along it
    zebra: float | None = None
    junction: float | None = None  # the middle of a side street, two lanes wide
    light: float | None = None  # a traffic light on the right, at its stop line
    red: Point = (0.0, 0.0)  # from and until which second that light is red


@dataclass(frozen=True)
class Answer:
    """What HATS should say at some time between `start` and `end`, in seconds."""

    start: float
    end: float
    track: str | None  # None for a traffic light
    mechanism: str
    severity: str  # the highest that it reaches
    is_cause: bool = True  # it is also why the ego brakes or stands
    may_be_imminent: bool = False  # a higher severity is right too


@dataclass(frozen=True)
class Script:
    duration: float  # s
    street: Street
    ego: Motion
    actors: tuple[Actor, ...] = ()
    answers: tuple[Answer, ...] = ()  # nothing else is ever imminent
