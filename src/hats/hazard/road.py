"""Where places on the road are in the picture, and what is seen there."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import HEIGHT, NOTHING, WIDTH, Outlines
from hats.sight.lane import Lane


@njit(cache=True, nogil=True)
def _pixels(homography: NDArray, ahead: NDArray, left: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    rows, columns, seen = np.empty(left.shape, np.intp), np.empty(left.shape, np.intp), np.empty(left.shape, np.bool_)
    for line, place in np.ndindex(left.shape):
        x, y = ahead[line, 0], left[line, place]
        depth = max(homography[2, 0] * x + homography[2, 1] * y + homography[2, 2], 1e-6)
        u = (homography[0, 0] * x + homography[0, 1] * y + homography[0, 2]) / depth
        v = (homography[1, 0] * x + homography[1, 1] * y + homography[1, 2]) / depth
        rows[line, place], columns[line, place] = round(min(max(v, 0), HEIGHT - 1)), round(min(max(u, 0), WIDTH - 1))
        seen[line, place] = depth > 1e-6 and 0 <= u <= WIDTH - 1 and 0 <= v <= HEIGHT - 1
    return rows, columns, seen


class Road:
    """Places are (n, 1) metres ahead of `base_link`, each with (m,) or (n, m) offsets from the lane's centre."""

    def __init__(self, outlines: Outlines, tilt: float, lane: Lane) -> None:
        self._outlines, self._lane = outlines, lane
        x, y, z = outlines.camera.pose[:3, 3]
        self._homography = outlines.camera.projection @ [[1, 0, -x], [0, 1, -y], [tilt, 0, -z - tilt * x]]

    def pixels(self, ahead: NDArray, offsets: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The nearest row and column of each place, and whether the picture holds it."""
        return _pixels(self._homography, ahead, self._lane.lefts(ahead, offsets))

    def classes_at(self, ahead: NDArray, offsets: NDArray) -> NDArray[np.uint8]:
        rows, columns, seen = self.pixels(ahead, offsets)
        return np.where(seen, self._outlines.classes.take(self._outlines.ids[rows, columns]), NOTHING)
