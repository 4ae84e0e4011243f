"""QTC_B: whether a moves towards b, away from it or neither, and then the same for b."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.qxg.calculi import SLACK, Bodies, Column
from hats.qxg.settings import QxgSettings

MOVES = ("towards", "neither", "away")
RELATIONS = tuple(f"{a},{b}" for a in MOVES for b in MOVES)


def relate(bodies: Bodies, settings: QxgSettings, out: NDArray[np.uint8]) -> None:
    _relate(bodies.x, bodies.y, bodies.vx, bodies.vy, float(settings.qtc_speed), out)


@njit(cache=True)
def _relate(x: Column, y: Column, vx: Column, vy: Column, slowest: float, out: NDArray[np.uint8]) -> None:
    squared_speed = np.square(np.float32(slowest) + SLACK)
    for a in range(len(x)):
        xa, ya, vxa, vya, row = x[a], y[a], vx[a], vy[a], out[a]
        for b in range(len(x)):
            dx, dy = x[b] - xa, y[b] - ya
            # Both sides are scaled by the distance and squared with their sign, which spares a root.
            limit = squared_speed * (dx * dx + dy * dy)
            by_a, by_b = vxa * dx + vya * dy, -(vx[b] * dx + vy[b] * dy)
            by_a, by_b = by_a * abs(by_a), by_b * abs(by_b)
            row[b] = 3 * ((by_a <= limit) + (by_a < -limit)) + (by_b <= limit) + (by_b < -limit)
