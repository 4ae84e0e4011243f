"""Each kind of depth sensor, brought to inverse depth."""

import numpy as np
from numpy.typing import NDArray

from hats.depth.inverse_depth import InverseDepth
from hats.scene.camera import Camera

NEAREST, FARTHEST = 0.3, 250.0
"""Metres. A reading outside these is noise: a tiny disparity is a depth of kilometres."""

WIDEST = 512
"""Pixels across that are kept of a denser map."""


def _measured(stamp: int, inverse: NDArray, source: str) -> InverseDepth:
    plausible = (inverse >= 1 / FARTHEST) & (inverse <= 1 / NEAREST)
    return InverseDepth(stamp, np.where(plausible, inverse, 0).astype(np.float32), source)


def _thinned(image: NDArray) -> NDArray[np.float32]:
    """Picks pixels, since an average across an edge or a hole is a depth that nothing has."""
    step = -(-image.shape[1] // WIDEST)
    return image[min(step // 2, len(image) - 1) :: step, step // 2 :: step].astype(np.float32)


def from_disparity(stamp: int, disparity_px: NDArray, focal_px: float, baseline_m: float) -> InverseDepth:
    """Disparities that are not positive are holes."""
    return _measured(stamp, _thinned(disparity_px) / np.float32(focal_px * baseline_m), "stereo")


def from_depth_image(stamp: int, metres: NDArray) -> InverseDepth:
    with np.errstate(divide="ignore", over="ignore"):
        return _measured(stamp, 1 / _thinned(metres), "depth_image")


def from_points(stamp: int, xyz_in_base_link: NDArray, camera: Camera) -> InverseDepth:
    """Where several points fall on one pixel, the nearest counts."""
    width = min(camera.width, WIDEST // 2)
    small = camera.resized(width, max(1, round(camera.height * width / camera.width)))
    pixels, depths = small.project(xyz_in_base_link[np.isfinite(xyz_in_base_link).all(axis=1)])
    pixels = np.rint(pixels)
    seen = (depths >= NEAREST) & (pixels >= 0).all(axis=1) & (pixels < (small.width, small.height)).all(axis=1)
    order = np.flatnonzero(seen)[np.argsort(-depths[seen])]
    inverse = np.zeros((small.height, small.width), np.float32)
    inverse[pixels[order, 1].astype(int), pixels[order, 0].astype(int)] = 1 / depths[order]
    return _measured(stamp, inverse, "points")
