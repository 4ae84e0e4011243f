"""Depth as every source is brought to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DEPTH_SOURCES = ("ground_plane", "stereo", "depth_image", "points")


@dataclass(frozen=True)
class InverseDepth:
    """One over the depth along the optical axis. It spans the camera's whole image, at any size."""

    stamp: int  # nanoseconds
    values: NDArray[np.float32]  # (H, W) in 1/m; 0 where nothing was measured
    source: str
