"""The rectangle algebra: Allen's relation of b's extent to a's, along a's heading and then towards a's left."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.qxg.calculi import SLACK, Bodies, Column
from hats.qxg.settings import QxgSettings

ALLEN = (
    "before", "meets", "overlaps", "finished_by", "contains", "starts", "equals", "started_by", "during", "finishes",
    "overlapped_by", "met_by", "after",
)  # fmt: skip
RELATIONS = tuple(f"{along},{across}" for along in ALLEN for across in ALLEN)


def relate(bodies: Bodies, settings: QxgSettings, out: NDArray[np.uint8]) -> None:
    _relate(*bodies[:6], float(settings.ra_tolerance), out)


@njit(inline="always")
def _allen(centre: float, reach: float, half: float, tolerance: np.float32) -> Any:
    """[centre - reach, centre + reach] against [-half, half]. ALLEN is ordered so that sums find the relation."""
    start, end = centre - reach + half, centre + reach - half
    starts = (start >= -tolerance) + (start > tolerance)
    ends = (end >= -tolerance) + (end > tolerance)
    gap = abs(centre) - reach - half
    apart = (gap >= -tolerance) + (gap > tolerance)
    return 2 + 3 * starts + ends + apart * ((starts + ends == 4) - (starts + ends == 0))


@njit(cache=True)
def _relate(
    x: Column,
    y: Column,
    cos: Column,
    sin: Column,
    length: Column,
    width: Column,
    tolerance: float,
    out: NDArray[np.uint8],
) -> None:
    level = np.float32(tolerance) + SLACK
    for a in range(len(x)):
        xa, ya, ca, sa, la, wa, row = x[a], y[a], cos[a], sin[a], length[a], width[a], out[a]
        for b in range(len(x)):
            dx, dy = x[b] - xa, y[b] - ya
            aligned, crossed = abs(cos[b] * ca + sin[b] * sa), abs(sin[b] * ca - cos[b] * sa)
            along = _allen(dx * ca + dy * sa, length[b] * aligned + width[b] * crossed, la, level)
            across = _allen(dy * ca - dx * sa, length[b] * crossed + width[b] * aligned, wa, level)
            row[b] = 13 * along + across
