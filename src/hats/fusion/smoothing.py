"""A severity that rises at once and falls late."""

from dataclasses import dataclass
from typing import NamedTuple

from hats.fusion.levels import IRRELEVANT
from hats.scene.tracks import NANOSECONDS

COASTING = 0.6 * NANOSECONDS
"""How long a hazard outlives its box or mask: a frame at 2 Hz, or a few at 10 Hz."""


class _Peak(NamedTuple):
    severity: int
    mechanism: str
    ended: int | None  # the stamp of the first frame that no longer showed it


@dataclass(frozen=True)
class Held:
    """The severities that one object has lately had, highest and oldest first."""

    stamp: int = 0
    peaks: tuple[_Peak, ...] = ()

    @property
    def severity(self) -> int:
        return self.peaks[0].severity if self.peaks else IRRELEVANT

    @property
    def mechanism(self) -> str:
        return self.peaks[0].mechanism

    def after(self, stamp: int, severity: int, mechanism: str, hold: float) -> "Held":
        """With one more frame. A peak goes in the frame that is nearest to the end of its hold."""
        half_a_frame = (stamp - self.stamp) / 2
        higher = (peak._replace(ended=stamp) if peak.ended is None else peak for peak in self.peaks)
        kept = [
            peak
            for peak in higher
            if peak.severity > severity and stamp - (peak.ended or 0) + half_a_frame < hold * NANOSECONDS
        ]
        if severity != IRRELEVANT:
            kept.append(_Peak(severity, mechanism, None))
        return Held(stamp, tuple(kept))
