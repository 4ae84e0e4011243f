"""One frame of the qualitative explainable graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.scene.tracks import Tracks


@dataclass(frozen=True)
class QxgFrame:
    """Rows follow `tracks`, so row 0 is the ego vehicle. Motion is estimated from this frame and earlier ones.

    The poses in `tracks`, but for the ego's, are filtered. The relations come from the poses as they were measured.
    """

    tracks: Tracks
    velocities: NDArray[np.float64]  # (N, 2) m/s in the world frame
    accelerations: NDArray[np.float64]  # (N,) m/s², the rate of change of speed
    yaw_rates: NDArray[np.float64]  # (N,) rad/s, positive to the left
    ages: NDArray[np.float64]  # (N,) seconds for which the motion has been observed; at 0 it is unknown
    calculi: tuple[str, ...]
    relations: NDArray[np.uint8]  # (calculi, N, N): [c, a, b] describes b in a's own frame
    noise: float = 0.0  # m: the tracker's usual error in position, on each axis; 0 until it has been measured
