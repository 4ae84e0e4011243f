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


def histories(moments: list[Moment]) -> list[list[tuple[float, int, int]]]:
    """For each object, its time, its single-frame level and its fused level in each picture."""
    found, current = [], {}
    for before, after in pairwise([None, *moments]):
        pairs = same_objects(before, after) if before and after.t - before.t < 1 else ()
        current = {column: current[row] for row, column in pairs}
        for column, (single, fused, _) in enumerate(verdicts(after)):
            if column not in current:
                found.append(current.setdefault(column, []))
            current[column].append((after.t, single, fused))
    return found


def changes(moments: list[Moment]) -> Counter:
    """A flicker is a change that reverses the one before within a second."""
    count = Counter()
    for history in histories(moments):
        times, *series = np.array(history).T
        for name, levels in zip(("single", "fused"), series, strict=True):
            steps = np.diff(levels)
            when, signs = times[1:][steps != 0], np.sign(steps[steps != 0])
            count[name] += len(when)
            count[f"{name} flickers"] += int(((np.diff(signs) != 0) & (np.diff(when) < 1.1)).sum())
        single, fused = series
        count["first rises"] += int((np.diff(np.maximum.accumulate(single)) > 0).sum())
        count["lower"] += int((fused < single).sum())
    return count


def main() -> None:
    print("| single frames → fused | severity changes | flickers | first rises | shown lower |\n|---|---|---|---|---|")
    for folder, scene in DRIVES:
        drive = open_drive(Path(os.environ["HATS_DATA"]) / folder, scene)
        pipeline = Pipeline({"left_hand_traffic": getattr(drive, "location", "").startswith("singapore")})
        count = changes([moment for moment in pipeline.run(drive) if moment.graph])
        cells = (f"{count[f'single{kind}']} → {count[f'fused{kind}']}" for kind in ("", " flickers"))
        print(f"| {scene or folder} | {' | '.join(cells)} | {count['first rises']} | {count['lower']} |")


if __name__ == "__main__":
    main()
