"""What a node says of itself on `/diagnostics`."""

import time
from collections import deque
from statistics import median

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.impl.rcutils_logger import RcutilsLogger

from hats.ros.watchdog import Watchdog

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
SHOWN = 2.0  # s for which a fault stays in the status after it last happened
FORGOTTEN = 30.0  # s after which it is logged again if it comes back
MOST_FAULTS = 20  # kept at once, so that a fault whose text always differs floods nothing


class Health:
    def __init__(self, name: str, logger: RcutilsLogger) -> None:
        self._name, self._logger = name, logger
        self._faults: dict[str, tuple[bytes, float]] = {}
        self._durations: deque[float] = deque(maxlen=100)
        self._results = 0
        self.inputs: dict[str, Watchdog] = {}
        self.facts: dict[str, str] = {}
        self.standing: tuple[str, ...] = ()  # warnings that hold until they are taken away

    def warn(self, text: str) -> None:
        if self._is_new(text, WARN):
            self._logger.warning(text)

    def error(self, text: str, detail: str = "") -> None:
        if self._is_new(text, ERROR):
            self._logger.error(f"{text}\n{detail}".strip())

    def state(self, name: str, text: str) -> None:
        """A fact that is worth a line in the log whenever it changes."""
        if self.facts.get(name) != text:
            self.facts[name] = text
            self._logger.info(f"{name}: {text}")

    def worked(self, seconds: float) -> None:
        self._durations.append(seconds)
        self._results += 1

    def _is_new(self, text: str, level: bytes) -> bool:
        now = time.monotonic()
        known = text in self._faults
        if not known:
            self._faults = {each: fault for each, fault in self._faults.items() if now - fault[1] < FORGOTTEN}
        crowded = not known and len(self._faults) >= MOST_FAULTS
        if crowded:
            del self._faults[min(self._faults, key=lambda each: self._faults[each][1])]
        self._faults[text] = level, now
        return not known and not crowded

    def problems(self) -> list[tuple[bytes, str]]:
        """The worst first."""
        now = time.monotonic()
        found = [(level, text) for text, (level, last) in self._faults.items() if now - last < SHOWN]
        found += [(WARN, text) for text in self.standing]
        for name, watchdog in self.inputs.items():
            if (state := watchdog.state) != "ok":
                found.append((ERROR if state == "stale" else WARN, f"{name} {state}"))
        return sorted(found, key=lambda problem: problem[0], reverse=True)

    def status(self) -> DiagnosticStatus:
        problems = self.problems()
        facts = {name: watchdog.state for name, watchdog in self.inputs.items()} | self.facts
        if self._durations:
            facts["results"] = str(self._results)
            facts["processing_ms"] = f"{1000 * median(self._durations):.2f}"
            facts["processing_ms_worst"] = f"{1000 * max(self._durations):.2f}"
        return DiagnosticStatus(
            level=problems[0][0] if problems else OK,
            name=f"hats: {self._name}",
            message="; ".join(text for _, text in problems) or "ok",
            hardware_id="hats",
            values=[KeyValue(key=key, value=value) for key, value in facts.items()],
        )
