"""Depth as each kind of sensor measures it, which is what a bag should hold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.depth.inverse_depth import InverseDepth
from hats.depth.sources import from_depth_image, from_disparity, from_points
from hats.scene.camera import Camera


@dataclass(frozen=True)
class Disparity:
    stamp: int
    pixels: NDArray[np.float32]  # (H, W); not positive where nothing was measured
    focal: float  # pixels
    baseline: float  # m

    @classmethod
    def coded(cls, stamp: int, image: NDArray, focal: float, baseline: float) -> "Disparity":
        """From an image of pixels, or of 16 bits in Cityscapes' coding."""
        pixels = image.astype(np.float32)
        return cls(stamp, (pixels - 1) / 256 if image.dtype == np.uint16 else pixels, focal, baseline)

    def inverse_depth(self) -> InverseDepth:
        with np.errstate(all="ignore"):
            return from_disparity(self.stamp, self.pixels, self.focal, self.baseline)


@dataclass(frozen=True)
class Distances:
    stamp: int
    metres: NDArray[np.float32]  # (H, W) along the optical axis

    def inverse_depth(self) -> InverseDepth:
        with np.errstate(all="ignore"):
            return from_depth_image(self.stamp, self.metres)


@dataclass(frozen=True)
class Points:
    stamp: int
    xyz: NDArray[np.float32]  # (N, 3) in base_link
    camera: Camera

    def inverse_depth(self) -> InverseDepth:
        return from_points(self.stamp, self.xyz, self.camera)


DepthReading = Disparity | Distances | Points
