"""Tells a paused or slowed replay from a dead input. A paused player keeps sending the same time on `/clock`."""

import time
from collections.abc import Callable

from hats.scene.tracks import NANOSECONDS

STILL = 0.2  # s for which the time must stand still to be a pause
SILENT = 0.5  # s without /clock, after which its player is gone
JITTER = 0.1  # s by which /clock may come early
DRAINED = 3.0  # s of a pause, after which no more of the replay's data can be on its way


class ReplayClock:
    def __init__(self, steady: Callable[[], float] = time.monotonic) -> None:
        self._steady = steady
        self._stamp: int | None = None
        self._heard = self._moved = steady()
        self._left_out = self._lead = 0.0
        self._is_foreign = False

    def observe_clock(self, stamp: int) -> None:
        now = self._steady()
        if self._stamp is not None and stamp >= self._stamp and now - self._heard < SILENT and not self._is_foreign:
            behind = now - self._heard - (stamp - self._stamp) / NANOSECONDS - self._lead
            self._left_out += max(behind, 0.0)
            self._lead = min(max(-behind, 0.0), JITTER)
        if stamp != self._stamp:
            self._moved, self._is_foreign = now, False
        self._stamp, self._heard = stamp, now

    def observe_data(self) -> None:
        """Data that flows under a clock that stands still is not that clock's, and its time-outs must go on."""
        if self._heard - self._moved > DRAINED:
            self._is_foreign = True

    def now(self) -> float:
        """Steady time, less what the replay has spent paused or lost by playing slowly."""
        return self._steady() - self._left_out

    @property
    def paused(self) -> bool:
        return not self._is_foreign and self._heard - self._moved > STILL and self._steady() - self._heard < SILENT
