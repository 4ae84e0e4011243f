"""Whether the camera can see. A black picture holds no hazard, and that must not pass for a clear road."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.scene.tracks import NANOSECONDS

FROZEN_AFTER = 0.7
"""Seconds of stamps over which not one bit changed. A live sensor's noise changes some, even at rest."""

DARKEST, BRIGHTEST, FLATTEST = 28, 245, 10


def exposure_of(rgb: NDArray[np.uint8]) -> str:
    """`dark` where even the highlights are black, `blinded` where most is white or nothing has contrast."""
    grey = cv2.cvtColor(cv2.resize(rgb, (256, 128), interpolation=cv2.INTER_NEAREST), cv2.COLOR_RGB2GRAY)
    levels = np.sort(cv2.resize(grey, (64, 32), interpolation=cv2.INTER_AREA), axis=None, kind="stable")
    low, most, high = levels[np.array([2, 30, 98]) * len(levels) // 100].tolist()
    if high < DARKEST:
        return "dark"
    return "blinded" if most > BRIGHTEST or high - low < FLATTEST else "ok"


class ConditionMonitor:
    def __init__(self) -> None:
        self._last = np.empty(0, np.uint8)
        self._changed_at = 0

    def observe(self, stamp: int, rgb: NDArray[np.uint8]) -> str:
        sample = rgb[::8].copy()
        if stamp < self._changed_at or not np.array_equal(sample, self._last):
            self._last, self._changed_at = sample, stamp
        exposure = exposure_of(rgb)
        return "frozen" if exposure == "ok" and stamp - self._changed_at > FROZEN_AFTER * NANOSECONDS else exposure
