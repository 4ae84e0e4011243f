"""The hazards that motion shows, followed from frame to frame."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hats.fusion.levels import IRRELEVANT
from hats.fusion.motion import Assessment
from hats.fusion.smoothing import COASTING, Held
from hats.fusion.surroundings import Surroundings
from hats.scene.tracks import NANOSECONDS


@dataclass(frozen=True)
class Tracked:
    """What motion says of one track. What is unknown is None."""

    stamp: int  # of the last frame that had its box
    label: str
    side: str
    distance: float
    closing_speed: float | None
    ttc: float | None
    position: tuple[float, float, float]
    speed: float  # over the ground
    velocity: complex  # as the ego sees it
    held: Held

    @classmethod
    def of(cls, around: Surroundings, assessment: Assessment, row: int, held: Held) -> "Tracked":
        centre = complex(around.centres[row])
        closing_speed, ttc = float(assessment.closing_speeds[row]), float(assessment.ttcs[row])
        return cls(
            around.stamp,
            around.label(row),
            str(assessment.sides[row]),
            float(assessment.distances[row]),
            closing_speed if math.isfinite(closing_speed) else None,
            ttc if math.isfinite(ttc) else None,
            (centre.real, centre.imag, float(around.levels[row])),
            float(abs(around.velocities[row])),
            complex(around.velocities[row]) - around.speed,
            held,
        )

    def coasted(self, stamp: int, hold: float) -> "Tracked":
        """One frame on, in which the tracker has missed it."""
        seconds = (stamp - self.held.stamp) / NANOSECONDS
        x, y, z = self.position
        return replace(
            self,
            distance=max(self.distance - (self.closing_speed or 0) * seconds, 0.0),
            ttc=None if self.ttc is None else max(self.ttc - seconds, 0.0),
            position=(x + self.velocity.real * seconds, y + self.velocity.imag * seconds, z),
            held=self.held.after(stamp, IRRELEVANT, "", hold),
        )


def follow_tracks(
    before: Mapping[str, Tracked], around: Surroundings, assessment: Assessment, hold: float
) -> dict[str, Tracked]:
    """The tracks that are relevant now, or lately were."""
    stamp, tracked = around.stamp, {}
    before = {name: past for name, past in before.items() if stamp - past.stamp <= 2 * COASTING}
    remembered = np.array([name in before for name in around.ids], bool)
    for row in np.flatnonzero((assessment.severities != IRRELEVANT) | remembered).tolist():
        name = around.ids[row]
        held = before[name].held if name in before else Held()
        held = held.after(stamp, int(assessment.severities[row]), str(assessment.mechanisms[row]), hold)
        tracked[name] = Tracked.of(around, assessment, row, held)
    for name, past in before.items():
        if name not in tracked and stamp - past.stamp <= COASTING:
            tracked[name] = past.coasted(stamp, hold)
    return {name: track for name, track in tracked.items() if track.held.severity != IRRELEVANT}
