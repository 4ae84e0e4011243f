"""Whether an input is alive, by the steady clock, which goes on when a replay's clock stops."""

import time
from collections import deque
from collections.abc import Callable


class Watchdog:
    """`delay` is how long the input's own processing takes, so that it has been silent for that much longer.

    It comes off the time-out only for an input that is quick enough to spare it.
    """

    def __init__(self, timeout: float, now: Callable[[], float] = time.monotonic, delay: float = 0.0) -> None:
        self._timeout, self._now, self._shortened = timeout, now, timeout - delay
        self._fed: float | None = None
        self._gaps = deque([timeout], maxlen=5)

    def feed(self) -> None:
        now = self._now()
        if self._fed is not None:
            self._gaps.append(now - self._fed)
        self._fed = now

    @property
    def state(self) -> str:
        """One of `INPUT_STATES`."""
        if self._fed is None:
            return "absent"
        limit = self._shortened if max(self._gaps) < self._shortened / 2 else self._timeout
        return "ok" if self._now() - self._fed <= limit else "stale"
