"""A drive's hazards, each told once."""

from collections.abc import Iterable
from dataclasses import dataclass

from hats.fusion.hazards import Hazard
from hats.scene.classes import PROMINENT, SEVERITIES


def _least(*values: float | None) -> float | None:
    return min((value for value in values if value is not None), default=None)


@dataclass
class Encounter:
    """One hazard's run of prominent frames. Times are in seconds."""

    start: float
    end: float
    peak: float  # when it first had its highest severity
    hazard: Hazard  # as it was then
    least_distance: float | None = None
    least_ttc: float | None = None


class Encounters:
    """Collects them frame by frame."""

    def __init__(self) -> None:
        self.all: list[Encounter] = []  # by start
        self._open: dict[int, Encounter] = {}

    def add(self, t: float, hazards: Iterable[Hazard]) -> list[Hazard]:
        """Returns the hazards that are new, or more severe than they have been."""
        before, self._open, risen = self._open, {}, []
        for hazard in hazards:
            if hazard.severity not in PROMINENT:
                continue
            encounter = before.get(hazard.id)
            if encounter is None:
                encounter = Encounter(t, t, t, hazard)
                self.all.append(encounter)
                risen.append(hazard)
            elif SEVERITIES.index(hazard.severity) > SEVERITIES.index(encounter.hazard.severity):
                encounter.peak, encounter.hazard = t, hazard
                risen.append(hazard)
            encounter.end = t
            encounter.least_distance = _least(encounter.least_distance, hazard.distance)
            encounter.least_ttc = _least(encounter.least_ttc, hazard.ttc)
            self._open[hazard.id] = encounter
        return risen
