"""What a segmenter gives: a map of entities over a reduced image."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.scene.camera import Camera

CONDITIONS = ("ok", "dark", "blinded", "frozen")
"""Whether the camera can see. Anything but `ok` means that an empty frame is no sign of a clear road."""


@dataclass(frozen=True)
class Panoptic:
    """Things as instances and stuff as connected regions. Entity `n` has row `n - 1` of `classes`; 0 is no entity."""

    stamp: int  # nanoseconds
    rgb: NDArray[np.uint8]  # (H, W, 3), the whole image, reduced
    ids: NDArray[np.uint16]  # (H, W)
    classes: NDArray[np.uint8]  # (N,) into ENTITY_CLASSES
    camera: Camera  # of size (W, H)
    condition: str = "ok"
