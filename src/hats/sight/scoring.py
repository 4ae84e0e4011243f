"""Scores the sight network on labelled frames, run as the node runs it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hats.datasets.label_files import LabelledFrame, entity_of
from hats.depth.outlines import outlines_of
from hats.depth.ranging import ranges_of
from hats.scene.classes import ENTITY_CLASSES
from hats.sight.labels import SightLabels
from hats.sight.looks import KINDS
from hats.sight.reader import SightReader, SightSettings
from hats.sight.road_view import STATIONS, at_stations, sections_in_view

SCORED_STATIONS = (3, 5)
_KIND_OF = {ENTITY_CLASSES.index(name): kind for kind, (names, _) in KINDS.items() for name in names}


def sight_score(frames: Sequence[LabelledFrame[SightLabels]], model: str, left_hand_traffic: bool) -> dict[str, float]:
    """The mean error of the lane's centre in centimetres, and the percentage of close-ups that are read right."""
    reader, outcomes = SightReader(SightSettings(sight_model=model)), defaultdict(list)
    for labelled in frames:
        masks, _ = labelled.true_masks()
        outlines = outlines_of(masks)
        tilt, (x, y) = ranges_of(outlines).tilt, masks.camera.pose[:2, 3]
        sight = reader.read(masks.rgb, outlines, tilt, left_hand_traffic)
        if labelled.labels.lane:
            bearings, _ = at_stations(sections_in_view(np.array(labelled.labels.lane), masks.camera, tilt))
            errors = np.abs(sight.lane.centre_at(x + STATIONS) - y - bearings.mean(axis=1) * STATIONS)
            for station in SCORED_STATIONS:
                outcomes[f"lane at {STATIONS[station]:.0f} m, cm"].append(errors[station])
        for label in labelled.labels.looks:
            if (looks := sight.looks[entity_of(label, masks)]).any():
                outcomes[_KIND_OF[label.entity_class]].append(looks.argmax() == label.look)
    return {name: 100 * float(np.mean(outcomes[name])) for name in sorted(outcomes)}
