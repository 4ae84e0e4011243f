"""The qualitative distance calculus, between centres on the ground. A boundary belongs to the nearer relation."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.qxg.calculi import SLACK, Bodies, Column
from hats.qxg.settings import QxgSettings

RELATIONS = ("very_close", "close", "far", "very_far")


def relate(bodies: Bodies, settings: QxgSettings, out: NDArray[np.uint8]) -> None:
    near, middle, far = settings.qdc_distances
    _relate(bodies.x, bodies.y, float(near), float(middle), float(far), out)


@njit(cache=True)
def _relate(x: Column, y: Column, near: float, middle: float, far: float, out: NDArray[np.uint8]) -> None:
    first, second, third = (
        np.square(np.float32(near) + SLACK),
        np.square(np.float32(middle) + SLACK),
        np.square(np.float32(far) + SLACK),
    )
    for a in range(len(x)):
        xa, ya, row = x[a], y[a], out[a]
        for b in range(len(x)):
            dx, dy = x[b] - xa, y[b] - ya
            squared = dx * dx + dy * dy
            row[b] = (squared > first) + (squared > second) + (squared > third)
