"""How far the ego's present steering can be trusted to last."""

from collections.abc import Sequence
from itertools import takewhile

from hats.fusion.surroundings import Surroundings
from hats.scene.tracks import NANOSECONDS

MEMORY = 2.0 * NANOSECONDS


def straightest_curvature(frames: Sequence[Surroundings]) -> float:
    """The least that the path may turn out to bend, in 1/m, from frames in order of time.

    A steady bend goes on. A wheel that is being unwound soon stands straight, so its arc would hit the kerbside.
    """
    now = frames[-1]
    recent = takewhile(lambda frame: now.stamp - frame.stamp <= MEMORY, reversed(frames))
    ratios = [frame.path.curvature / now.path.curvature for frame in recent]
    unwinding, winding = 1 - 1 / max(ratios), 1 - max(min(ratios), 0)
    return now.path.curvature * max(0.9 - 2 * unwinding - 0.25 * winding, 0.01)
