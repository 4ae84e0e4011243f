"""Labelled frames as the network and the scoring see them, on true or predicted masks and with each source of depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hats.datasets.label_files import entity_of
from hats.depth.inverse_depth import InverseDepth
from hats.depth.simulated import simulated_depth
from hats.hazard.cues import Cues, cues_of, survey
from hats.hazard.labels import HazardFrame, Label
from hats.panoptic.augment import recoloured
from hats.panoptic.entities import Panoptic
from hats.panoptic.ground_truth import CARAVAN, LABEL_IDS, TRAILER, label_ids
from hats.panoptic.regions import nearest_resized, overlaps
from hats.panoptic.segmenter import Segmenter
from hats.scene.camera import Picture
from hats.scene.classes import CAMERA_SIDES, FIRST_THING
from hats.sight.reader import Read

IRRELEVANT, UNKNOWN = 0, -1
_OTHER_SIDE = np.array([CAMERA_SIDES.index(side) for side in ("front", "right", "left")])


@dataclass(frozen=True)
class Truth:
    """A frame's labels, against one set of masks."""

    relations: NDArray[np.int64]  # (labels, 3) mechanism, side and severity
    entities: NDArray[np.int64]  # each label's entity, or 0
    well_masked: NDArray[np.bool_]  # whether that entity overlaps the true one by more than half
    unoffered: NDArray[np.bool_]  # by id: it lies mostly on a crowd, caravan or trailer, which nobody labelled
    targets: NDArray[np.int64]  # by id, (N + 1, 4): relevance or UNKNOWN, then the relation where it is relevant


@dataclass(frozen=True)
class Example:
    cues: Cues
    truth: Truth


def truth_of(labels: Sequence[Label], masks: Panoptic, true_masks: Panoptic, instance_ids: NDArray) -> Truth:
    relations = np.array([(one.mechanism, one.side, one.severity) for one in labels], np.int64).reshape(-1, 3)
    entities, true_entities = (
        np.array([entity_of(label, these) for label in labels], np.int64) for these in (masks, true_masks)
    )
    shared = overlaps(masks.ids, len(masks.classes), true_masks.ids, len(true_masks.classes))
    areas = np.maximum(shared.sum(axis=1, keepdims=True), 1)
    ious = shared / (areas + shared.sum(axis=0) - shared)

    coded = nearest_resized(instance_ids, *masks.ids.shape[::-1])
    crowds = (coded < 1000) & (coded >= LABEL_IDS[FIRST_THING]) | np.isin(label_ids(coded), (CARAVAN, TRAILER))
    unoffered = np.bincount(masks.ids[crowds], minlength=len(areas)) > 0.5 * areas[:, 0]

    # A piece of a relevant road user is no example of an irrelevant one, whatever class the segmenter gave it.
    targets = np.full((len(areas), 4), UNKNOWN)
    things = true_entities[(true_entities > 0) & (np.append(0, true_masks.classes)[true_entities] >= FIRST_THING)]
    targets[~unoffered & (shared[:, things].sum(axis=1) <= 0.5 * areas[:, 0]), 0] = IRRELEVANT
    for row in np.argsort(relations[:, 2]):  # of two labels on one entity, the graver counts
        if entities[row]:
            targets[entities[row]] = 1, *relations[row]
    return Truth(relations, entities, (ious[entities, true_entities] > 0.5) & (entities > 0), unoffered, targets)


def mirrored(panoptic: Panoptic) -> Panoptic:
    camera = panoptic.camera
    pose = np.diag([1.0, -1, 1, 1]) @ camera.pose @ np.diag([-1.0, 1, 1, 1])
    camera = replace(camera, cx=camera.width - 1 - camera.cx, pose=pose)
    return replace(panoptic, rgb=panoptic.rgb[:, ::-1].copy(), ids=panoptic.ids[:, ::-1].copy(), camera=camera)


@dataclass(frozen=True)
class Preparation:
    segmenter: Segmenter | None
    read: Read
    left_hand: bool

    def _masks_of(self, labelled: HazardFrame) -> Iterator[tuple[Panoptic, Truth]]:
        """The true masks, and then the segmenter's."""
        true_masks, instance_ids = labelled.true_masks()
        picture = Picture(true_masks.stamp, true_masks.rgb, true_masks.camera, labelled.frame.name)
        for masks in (true_masks, self.segmenter.segment(picture)) if self.segmenter else (true_masks,):
            yield masks, truth_of(labelled.labels, masks, true_masks, instance_ids)

    def _example(self, masks: Panoptic, truth: Truth, depth: InverseDepth | None, flip: bool = False) -> Example:
        return Example(cues_of(survey(masks, self.read, self.left_hand != flip, depth), masks.rgb), truth)

    def to_score(self, labelled: HazardFrame) -> list[Example]:
        """Each set of masks as a user would run it, with no depth but a real sensor's."""
        depth = labelled.frame.depth()
        return [self._example(masks, truth, depth) for masks, truth in self._masks_of(labelled)]

    def to_learn(self, labelled: HazardFrame, random: np.random.Generator) -> list[Example]:
        """Each set of masks, plain and mirrored, with and without a depth sensor. A mirror swaps traffic's side."""
        examples, versions = [], list(self._masks_of(labelled))
        depth = labelled.frame.depth()
        for masks, truth in versions:
            swapped = truth.targets.copy()
            swapped[:, 2] = np.where(swapped[:, 2] == UNKNOWN, UNKNOWN, _OTHER_SIDE[swapped[:, 2]])
            sensed = depth or simulated_depth(versions[0][0], "stereo" if random.random() < 0.6 else "points", random)
            flipped = (
                mirrored(masks),
                replace(truth, targets=swapped),
                replace(sensed, values=sensed.values[:, ::-1].copy()),
            )
            for flip, (view, told, its_depth) in ((False, (masks, truth, sensed)), (True, flipped)):
                examples.append(self._example(view, told, None, flip))
                examples.append(self._example(replace(view, rgb=recoloured(view.rgb, random)), told, its_depth, flip))
        return examples
