"""How often an object's severity changes from one picture to the next, fused and on single frames. Needs HATS_DATA.

Objects are paired without fusion's own identities: by their track, or else by class and by the overlap of their masks.
"""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from hats.datasets.opening import open_drive
from hats.fusion.matching import best_pairs
from hats.fusion.pipeline import Moment, Pipeline
from hats.scene.classes import SEVERITIES

DRIVES = (("cityscapes-sequence", None), ("nuscenes-mini", "scene-0103"), ("nuscenes-mini", "scene-0916"))
LEVELS = (None, *SEVERITIES)


def verdicts(moment: Moment) -> list[tuple[int, int, str | None]]:
    """For each entity: the network's level, the fused level, and its track."""
    fused = {entity: hazard for hazard in moment.hazards.hazards for entity in hazard.entities}
    return [
        (LEVELS.index(each.severity), LEVELS.index(hazard and hazard.severity), hazard and hazard.track)
        for each, hazard in ((each, fused.get(each.id)) for each in moment.graph.entities)
    ]


def same_objects(before: Moment, after: Moment) -> Iterator[tuple[int, int]]:
    old, new = before.panoptic, after.panoptic
    common = np.zeros((len(old.classes) + 1, len(new.classes) + 1))
    np.add.at(common, (old.ids[::2, ::2], new.ids[::2, ::2]), 1)
    union = common.sum(axis=1, keepdims=True) + common.sum(axis=0) - common
    scores = (common / union.clip(1))[1:, 1:]
    for row, (*_, one) in enumerate(verdicts(before)):
        scores[row] += [0 if None in (one, other) else 1 if one == other else -1 for *_, other in verdicts(after)]
    return best_pairs(scores * (old.classes[:, None] == new.classes), 0.3)


def changes(moments: list[Moment]) -> Counter:
    count = Counter()
    for before, after in pairwise(moments):
        if after.t - before.t < 1:
            old, new = verdicts(before), verdicts(after)
            for row, column in same_objects(before, after):
                count.update(single=old[row][0] != new[column][0], fused=old[row][1] != new[column][1])
    for moment in moments:
        highest = LEVELS.index("caution" if moment.frame else "imminent")  # with tracks, motion decides the last step
        count["late"] += sum(fused < min(single, highest) for single, fused, _ in verdicts(moment))
    return count


def main() -> None:
    print("| severity changes | single frames | fused | cut by | rises delayed |\n|---|---|---|---|---|")
    for folder, scene in DRIVES:
        drive = open_drive(Path(os.environ["HATS_DATA"]) / folder, scene)
        count = changes([moment for moment in Pipeline().run(drive) if moment.graph])
        cut = 1 - count["fused"] / max(count["single"], 1)
        print(f"| {scene or folder} | {count['single']} | {count['fused']} | {cut:.0%} | {count['late']} |")


if __name__ == "__main__":
    main()
