"""STAR_4: the quarter around a in which b's centre lies, cut along a's diagonals. These belong to front and rear."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.qxg.calculi import SLACK, Bodies, Column
from hats.qxg.settings import QxgSettings

RELATIONS = ("front", "left", "rear", "right")


def relate(bodies: Bodies, settings: QxgSettings, out: NDArray[np.uint8]) -> None:
    _relate(bodies.x, bodies.y, bodies.cos, bodies.sin, out)


@njit(cache=True)
def _relate(x: Column, y: Column, cos: Column, sin: Column, out: NDArray[np.uint8]) -> None:
    for a in range(len(x)):
        xa, ya, ca, sa, row = x[a], y[a], cos[a], sin[a], out[a]
        for b in range(len(x)):
            dx, dy = x[b] - xa, y[b] - ya
            ahead, left = dx * ca + dy * sa, dy * ca - dx * sa
            beside = abs(left) > abs(ahead) + SLACK
            row[b] = beside + 2 * ((left if beside else ahead) < -SLACK)
