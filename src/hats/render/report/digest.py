"""Reads a drive once, and keeps what its report shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from hats.datasets.drive import Drive
from hats.explain.episodes import Episode, episodes
from hats.explain.explanation import Explanation
from hats.fusion.encounters import Encounters
from hats.fusion.pipeline import Moment
from hats.render.report.views import Views
from hats.scene.tracks import NANOSECONDS

LONGEST_FRAME = 2.0  # s: a timeline's bar is not drawn across a longer silence


@dataclass
class Lane:
    """One row of the timeline, as [start, end, value] runs."""

    runs: list[list[Any]] = field(default_factory=list)

    def add(self, t: float, value: str | None) -> None:
        last = self.runs[-1] if self.runs and 0 <= t - self.runs[-1][1] <= LONGEST_FRAME else None
        if last:
            last[1] = t
        if not last or last[2] != value:
            self.runs.append([t, t, value])


class Digest:
    """Its memory grows with what happens in a drive, and not with its frames. `views` is None for a table alone."""

    def __init__(self, drive: Drive, moments: Iterable[Moment], views: Views | None) -> None:
        self.drive, self.views, self.frames = drive, views, 0
        self.lanes = {"action": Lane(), "severity": Lane(), "warning": Lane()}
        self.encounters = Encounters()
        self.episodes: list[Episode] = episodes(self._read(moments))

    def seconds(self, stamp: int) -> float:
        return (stamp - self.drive.origin) / NANOSECONDS

    def _read(self, moments: Iterable[Moment]) -> Iterator[Explanation]:
        for moment in moments:
            self.frames += 1
            hazards = moment.hazards
            risen = self.encounters.add(moment.t, hazards.hazards)
            self.lanes["severity"].add(moment.t, hazards.hazards[0].severity if hazards.hazards else None)
            self.lanes["warning"].add(moment.t, "; ".join(hazards.warnings) or None)
            if self.views:
                self.views.add(moment, is_key=any(hazard.severity == "imminent" for hazard in risen))
            if moment.explanation:
                self.lanes["action"].add(moment.t, moment.explanation.action)
                yield moment.explanation
