"""What the readers of files share: sensor data as it was recorded, and its way to a drive's events."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hats.datasets.drive import Event
from hats.depth.inverse_depth import InverseDepth
from hats.scene.camera import Camera
from hats.scene.tracks import EgoBody


@dataclass(frozen=True)
class Disparity:
    stamp: int
    pixels: NDArray[np.float32]  # (H, W); 0 where nothing was measured
    focal: float  # pixels
    baseline: float  # m

    def inverse_depth(self) -> InverseDepth:
        from hats.depth.sources import from_disparity

        return from_disparity(self.stamp, self.pixels, self.focal, self.baseline)


@dataclass(frozen=True)
class Points:
    stamp: int
    xyz: NDArray[np.float32]  # (N, 3) in base_link
    camera: Camera

    def inverse_depth(self) -> InverseDepth:
        from hats.depth.sources import from_points

        return from_points(self.stamp, self.xyz, self.camera)


Reading = Event | Disparity | Points


def warning_once() -> Callable[[str], None]:
    """Logs each different text once, so that a fault in every frame is one message."""
    return lru_cache(maxsize=4096)(logging.getLogger("hats").warning)


class FileDrive(ABC):
    """A `Drive` that also gives its depth as recorded, which is what a bag made from it should hold."""

    name: str
    origin: int = 0
    body: EgoBody
    has_tracks: bool = False
    has_camera: bool = False
    notes: tuple[str, ...] = ()

    @abstractmethod
    def readings(self, *, camera: bool = True, masks: bool = False) -> Iterator[Reading]: ...

    def events(self, *, camera: bool = True, masks: bool = False) -> Iterator[Event]:
        for reading in self.readings(camera=camera, masks=masks):
            yield reading.inverse_depth() if isinstance(reading, Disparity | Points) else reading
