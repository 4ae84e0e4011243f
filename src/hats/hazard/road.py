"""Where places on the road are in the picture, and what is seen there."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import HEIGHT, NOTHING, WIDTH, Outlines
from hats.sight.lane import Lane


@dataclass(frozen=True)
class Road:
    """Places are (n, 1) metres ahead of `base_link`, each with (m,) or (n, m) offsets from the lane's centre."""

    outlines: Outlines
    tilt: float
    lane: Lane

    def pixels(self, ahead: NDArray, offsets: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The nearest row and column of each place, and whether the picture holds it."""
        camera, left = self.outlines.camera, self.lane.lefts(ahead, offsets)
        points = np.empty((*left.shape, 3))
        points[..., 0], points[..., 1], points[..., 2] = ahead, left, (ahead - camera.pose[0, 3]) * self.tilt
        pixels, depths = camera.project(points)
        u, v = pixels[..., 0], pixels[..., 1]
        columns, rows = u.clip(0, WIDTH - 1), v.clip(0, HEIGHT - 1)
        return np.rint(rows).astype(int), np.rint(columns).astype(int), (depths > 0) & (columns == u) & (rows == v)

    def classes_at(self, ahead: NDArray, offsets: NDArray) -> NDArray[np.uint8]:
        rows, columns, seen = self.pixels(ahead, offsets)
        return np.where(seen, self.outlines.classes.take(self.outlines.ids[rows, columns]), NOTHING)
