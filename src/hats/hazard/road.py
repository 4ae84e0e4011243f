"""The ground ahead as seen from above."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import HEIGHT, NOTHING, WIDTH, Outlines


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
