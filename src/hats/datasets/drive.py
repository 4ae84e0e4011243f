"""A recording from any source, as the core sees it."""

from collections.abc import Iterator
from typing import Protocol

from hats.depth.inverse_depth import InverseDepth
from hats.panoptic.entities import Panoptic
from hats.scene.camera import Picture
from hats.scene.motion import Motion
from hats.scene.tracks import EgoBody, Tracks

Event = Tracks | Motion | InverseDepth | Panoptic | Picture
"""A `Panoptic` is a frame's known masks, which come just before its `Picture`, and only on request.

`Motion` comes before a picture of a drive that has odometry but no tracks.
"""


class Drive(Protocol):
    name: str
    origin: int  # the stamp at which users' `t` is 0, in nanoseconds
    body: EgoBody
    has_tracks: bool
    has_camera: bool
    notes: tuple[str, ...]  # for the user: which topics were chosen, what is missing or guessed

    def events(self, *, camera: bool = True, masks: bool = False) -> Iterator[Event]:
        """Everything in order of time, read as it is needed. At one stamp: tracks, depth, motion, masks, picture."""
        ...
