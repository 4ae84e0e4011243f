"""How far the last seconds let a prediction be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hats.fusion.surroundings import Surroundings
from hats.scene.tracks import NANOSECONDS

STEERING_MEMORY = 2.0 * NANOSECONDS
NOISE_MEMORY = 5  # frames
NEAREST = 12  # tracks, from which the noise is judged


@dataclass(frozen=True)
class Doubt:
    straightest: float = 0.0  # the least curvature that the ego's path may turn out to have, in 1/m
    noise: float = 0.0  # of the tracker's positions, in metres

    def after(self, frames: Sequence[Surroundings]) -> "Doubt":
        """With the newest of these frames, which are in order of time."""
        miss = _typical_miss(frames[-2], frames[-1]) if len(frames) > 1 else None
        share = 1 / min(max(len(frames) - 1, 1), NOISE_MEMORY)
        return Doubt(_straightest(frames), self.noise if miss is None else self.noise + share * (miss - self.noise))


def _straightest(frames: Sequence[Surroundings]) -> float:
    """A steady bend goes on. A wheel that is being unwound soon stands straight, so the arc would hit the kerbside."""
    now = frames[-1].path.curvature
    recent = [frame.path.curvature / now for frame in frames if frames[-1].stamp - frame.stamp <= STEERING_MEMORY]
    unwinding, winding = 1 - 1 / max(recent), 1 - max(min(recent), 0)
    return now * max(0.9 - 2 * unwinding - 0.25 * winding, 0.01)


def _typical_miss(before: Surroundings, now: Surroundings) -> float | None:
    """By how much boxes miss the place that their velocity gives, on each axis and for one frame."""
    rows = {name: row for row, name in enumerate(before.ids)}
    nearest = np.argsort(np.abs(now.centres))[:NEAREST].tolist()
    pairs = [(row, rows[now.ids[row]]) for row in nearest if now.ids[row] in rows and now.ages[row] > 0]
    if not pairs or now.stamp == before.stamp:
        return None
    new, old = np.transpose(pairs)
    seconds = (now.stamp - before.stamp) / NANOSECONDS
    misses = np.abs(now.carried(before.centres[old] + now.velocities[new] * seconds, seconds) - now.centres[new])
    return float(np.median(misses)) / (2 * math.sqrt(math.log(2)))  # the median of a difference of two, in a plane
