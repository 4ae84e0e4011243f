"""The ground ahead as seen from above, and the ego path over it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import HEIGHT, NOTHING, WIDTH, Outlines, class_flags
from hats.scene.ego_path import EgoPath

LANE_HALF_WIDTH = 1.5
_KERBSIDE = class_flags("sidewalk", "terrain", "building", "wall", "fence", "vegetation").astype(float)
_CANDIDATES = np.array([0, *np.outer([0.002, 0.004, 0.007, 0.011, 0.017, 0.025, 0.04, 0.06], [1, -1]).ravel()])
_AHEAD = np.geomspace(7, 36, 14)
_SWEPT = np.array([EgoPath(bend).points(_AHEAD[:, None], np.linspace(-0.9, 0.9, 5)) for bend in _CANDIDATES])


@dataclass(frozen=True)
class Road:
    outlines: Outlines
    tilt: float

    def pixels(self, points: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The row and column of (..., 2) ground points in `base_link`, and whether the picture holds them."""
        camera = self.outlines.camera
        heights = (points[..., :1] - camera.pose[0, 3]) * self.tilt
        pixels, depths = camera.project(np.concatenate([points, heights], axis=-1))
        inside = pixels.clip(0, (WIDTH - 1, HEIGHT - 1))
        columns, rows = np.moveaxis(np.rint(inside).astype(int), -1, 0)
        return rows, columns, (depths > 0) & (inside == pixels).all(axis=-1)

    def classes_at(self, points: NDArray) -> NDArray[np.uint8]:
        rows, columns, seen = self.pixels(points)
        return np.where(seen, self.outlines.classes[self.outlines.ids[rows, columns]], NOTHING)

    def likeliest_path(self) -> EgoPath:
        """The gentlest arc that keeps the ego off the kerb: what there is to go by without odometry."""
        classes = self.classes_at(_SWEPT)
        costs = _KERBSIDE[classes].mean(axis=(1, 2)) + 0.3 * (classes == NOTHING).mean(axis=(1, 2))
        return EgoPath(float(_CANDIDATES[np.argmin(costs + 0.7 * np.sqrt(np.abs(_CANDIDATES)))]))
