"""Where a vehicle is about to drive, and points as seen along that path."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SLOWEST = 1.5  # m/s: below it, yaw rate over speed is mostly noise
TIGHTEST = 0.2  # 1/m, a car's turning circle
STRAIGHT = 1e-7  # 1/m: stands in for zero, so that one formula serves lines and arcs
LONGEST_TURN = math.radians(60)  # a turn at a junction ends, so the path runs straight on after this much


def curvature_of(speed: float, yaw_rate: float) -> float:
    """In 1/m, positive to the left, and never exactly zero. A reversing vehicle has a negative speed."""
    curvature = yaw_rate * speed / max(speed * speed, SLOWEST * SLOWEST)
    return math.copysign(min(max(abs(curvature), STRAIGHT), TIGHTEST), curvature)


def path_coordinates(ahead: Any, left: Any, curvature: float) -> tuple[Any, Any, Any]:
    """Points in the vehicle's frame as (distance along the path, offset to its left, the path's heading there).

    It has no branches, so that it takes numpy arrays as it stands and numba can compile it for single points.
    """
    bend = abs(curvature)
    arc = np.minimum(np.maximum(np.arctan2(bend * ahead, 1 - curvature * left), 0.0), LONGEST_TURN) / bend
    heading = arc * curvature
    cos, sin = np.cos(heading), np.sin(heading)
    dx, dy = ahead - sin / curvature, left - (1 - cos) / curvature
    return arc + dx * cos + dy * sin, dy * cos - dx * sin, heading


@dataclass(frozen=True)
class EgoPath:
    """An arc from a pose, straight behind it and after `LONGEST_TURN`. The default pose is the frame's origin."""

    curvature: float = STRAIGHT
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def from_motion(cls, speed: float, yaw_rate: float, x: float = 0.0, y: float = 0.0, yaw: float = 0.0) -> "EgoPath":
        return cls(curvature_of(speed, yaw_rate), x, y, yaw)

    def coordinates(self, points: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For points (..., 2 or more): metres along the path, negative behind its start, and metres to its left."""
        xy = np.asarray(points, np.float64)
        dx, dy = xy[..., 0] - self.x, xy[..., 1] - self.y
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        along, left, _ = path_coordinates(dx * cos + dy * sin, dy * cos - dx * sin, self.curvature or STRAIGHT)
        return along, left

    def headings(self, along: ArrayLike) -> NDArray[np.float64]:
        """The direction of travel at these distances, in the pose's frame."""
        return self.yaw + self._arc(along) * self.curvature

    def points(self, along: ArrayLike, left: ArrayLike = 0.0) -> NDArray[np.float64]:
        """The inverse of `coordinates`: (..., 2) in the pose's frame."""
        arc = self._arc(along)
        turn = arc * self.curvature
        chord = arc * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn)
        beyond = (np.asarray(along) - arc + 1j * np.asarray(left)) * np.exp(1j * turn)
        place = complex(self.x, self.y) + (chord + beyond) * np.exp(1j * self.yaw)
        return np.stack([place.real, place.imag], axis=-1)

    def _arc(self, along: ArrayLike) -> NDArray[np.float64]:
        return np.clip(np.asarray(along, np.float64), 0.0, LONGEST_TURN / abs(self.curvature or STRAIGHT))
