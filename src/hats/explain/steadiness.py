"""What needs no labels: how seldom explanations change, and how well they agree with those at 2 Hz."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from hats.explain.episodes import episodes
from hats.explain.explainer import Explainer
from hats.explain.explanation import Explanation
from hats.qxg.builder import QxgBuilder
from hats.scene.tracks import NANOSECONDS, Tracks

SLOW = 0.5 * NANOSECONDS


def _cause(explanation: Explanation) -> str | None:
    return explanation.causes[0].id if explanation.causes else None


def steadiness(builder: QxgBuilder, explainer: Explainer, drives: Iterable[Sequence[Tracks]]) -> dict[str, float]:
    minutes, changes, same, compared = 0.0, Counter[str](), Counter[str](), 0
    for drive in drives:
        found = [explainer.update(builder.update(tracks)) for tracks in drive]
        duration = drive[-1].stamp - drive[0].stamp
        minutes += duration / NANOSECONDS / 60
        changes["episodes"] += len(episodes(found))
        for before, now in pairwise(found[1:]):
            changes["changes of action"] += before.action != now.action
            changes["changes of cause within an action"] += before.action == now.action and _cause(before) != _cause(
                now
            )
            changes["failures to react"] += bool(now.unheeded and not before.unheeded)
        if duration > 0 and (every := round(SLOW * (len(drive) - 1) / duration)) > 1:
            thinned = [explainer.update(builder.update(tracks)) for tracks in drive[::every]]
            for fast, slow in zip(found[every::every], thinned[1:], strict=True):
                compared += 1
                same["action"] += fast.action == slow.action
                same["steering"] += fast.steering == slow.steering
                same["cause"] += _cause(fast) == _cause(slow)
    return {
        **{f"{name} a minute": count / minutes for name, count in changes.items() if minutes > 0},
        **{f"% of frames with the same {name} at 2 Hz": 100 * count / compared for name, count in same.items()},
    }
