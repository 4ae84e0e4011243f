"""Tracked boxes at one instant, and the ego vehicle's body."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.scene.settings import Settings, setting

EGO = "ego"
NANOSECONDS = 1_000_000_000
X, Y, Z, LENGTH, WIDTH, HEIGHT, YAW = range(7)
"""The columns of a box: its centre and size in metres, and its heading in radians, counter-clockwise from +x."""


@dataclass(frozen=True)
class Tracks:
    """One frame of boxes in a fixed world frame, z up. Row 0 is the ego vehicle's body, with the id `EGO`."""

    stamp: int  # nanoseconds
    ids: tuple[str, ...]
    classes: NDArray[np.uint8]  # (N,) into TRACK_CLASSES
    boxes: NDArray[np.float64]  # (N, 7)


@dataclass(frozen=True)
class EgoBody(Settings):
    """The ego vehicle's size, and where it sits on `base_link`, which is on the ground."""

    ego_length: float = setting(4.1, "Length of the ego vehicle", "m", (0.2, 30.0))
    ego_width: float = setting(1.75, "Width of the ego vehicle", "m", (0.2, 5.0))
    ego_height: float = setting(1.55, "Height of the ego vehicle", "m", (0.1, 6.0))
    ego_offset: float = setting(1.3, "How far the body's centre is ahead of base_link", "m", (-15.0, 15.0))

    @property
    def bumper(self) -> float:
        """How far the front bumper is ahead of `base_link`, in metres."""
        return self.ego_offset + self.ego_length / 2
