"""Tells a cut to an unrelated picture from the next frame of a drive."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.scene.tracks import NANOSECONDS

LONGEST_GAP = 1.5 * NANOSECONDS
GAPS, LEAST_LIKENESS = (0.15 * NANOSECONDS, 0.5 * NANOSECONDS), (0.65, 0.25)
"""The longer the gap between two frames of one drive, the less alike they need be."""


def likeness(before: NDArray, after: NDArray) -> float:
    """Of two thumbnails, at the best of the shifts that a turn or a bump can cause."""
    return float(cv2.matchTemplate(after, before[2:-2, 12:-12], cv2.TM_CCOEFF_NORMED).max())


def thumbnail(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Without the broad shading that all street scenes share."""
    grey = cv2.cvtColor(cv2.resize(rgb, (64, 32), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 1.0) - cv2.GaussianBlur(grey, (0, 0), 4.0)


class CutDetector:
    def __init__(self) -> None:
        self._last: tuple[int, NDArray] | None = None

    def observe(self, stamp: int, rgb: NDArray[np.uint8]) -> bool:
        last, self._last = self._last, (stamp, thumbnail(rgb))
        if last is None or not 0 <= stamp - last[0] <= LONGEST_GAP:
            return True
        return likeness(last[1], self._last[1]) < float(np.interp(stamp - last[0], GAPS, LEAST_LIKENESS))
