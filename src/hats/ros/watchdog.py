"""Whether an input is alive, by the steady clock, which goes on when a replay's clock stops."""

import time
from collections.abc import Callable


class Watchdog:
    def __init__(self, timeout: float, now: Callable[[], float] = time.monotonic) -> None:
        self._timeout, self._now = timeout, now
        self._fed: float | None = None

    def feed(self) -> None:
        self._fed = self._now()

    @property
    def state(self) -> str:
        """One of `INPUT_STATES`."""
        if self._fed is None:
            return "absent"
        return "ok" if self._now() - self._fed <= self._timeout else "stale"
