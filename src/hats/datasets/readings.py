"""What the readers of files share."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import lru_cache

from hats.datasets.drive import Event
from hats.messages.inputs.depth_readings import DepthReading
from hats.scene.tracks import EgoBody

Reading = Event | DepthReading


def warning_once() -> Callable[[str], None]:
    """Logs each different text once, so that a fault in every frame is one message."""
    return lru_cache(maxsize=4096)(logging.getLogger("hats").warning)


class FileDrive(ABC):
    """A `Drive` that also gives its depth as it was recorded."""

    name: str
    origin: int = 0
    body: EgoBody
    has_tracks: bool = False
    has_camera: bool = False
    notes: tuple[str, ...] = ()

    @abstractmethod
    def readings(self, *, camera: bool = True, masks: bool = False, since: float = -math.inf) -> Iterator[Reading]:
        """Whatever is stamped before `since` may be passed over, undecoded."""

    def events(self, *, camera: bool = True, masks: bool = False) -> Iterator[Event]:
        for reading in self.readings(camera=camera, masks=masks):
            yield reading.inverse_depth() if isinstance(reading, DepthReading) else reading
