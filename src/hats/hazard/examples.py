"""Labelled frames as the network and the scoring see them, on true or predicted masks and with each source of depth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hats.datasets.cityscapes import Frame, frames_in
from hats.depth.inverse_depth import InverseDepth
from hats.depth.simulated import simulated_depth
from hats.hazard.cues import Cues, cues_of, survey
from hats.hazard.labels import FrameLabels, entity_of, read_labels
from hats.panoptic.augment import recoloured
from hats.panoptic.entities import Panoptic
from hats.panoptic.ground_truth import CARAVAN, LABEL_IDS, TRAILER, from_instance_ids, label_ids
from hats.panoptic.regions import nearest_resized, overlaps
from hats.panoptic.segmenter import Segmenter, reduced
from hats.scene.classes import CAMERA_SIDES, FIRST_THING
from hats.scene.errors import InputError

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


@dataclass(frozen=True)
class LabelledFrame:
    frame: Frame
    labelling: FrameLabels


def labelled_frames(folder: Path, labels: Path) -> list[LabelledFrame]:
    labellings = read_labels(labels)
    frames = [frame for frame in frames_in(folder) if frame.name in labellings and "gtFine_instanceIds" in frame.files]
    if not frames:
        raise InputError(f"{folder} has no image with instanceIds masks for any of the frames in {labels}")
    return [LabelledFrame(frame, labellings[frame.name]) for frame in frames]


def truth_of(labelling: FrameLabels, masks: Panoptic, true_masks: Panoptic, instance_ids: NDArray) -> Truth:
    relations = np.array([(one.mechanism, one.side, one.severity) for one in labelling.labels], np.int64).reshape(-1, 3)
    entities, true_entities = (
        np.array([entity_of(label, these) for label in labelling.labels], np.int64) for these in (masks, true_masks)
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


def _masks_of(labelled: LabelledFrame, segmenter: Segmenter | None) -> Iterator[tuple[Panoptic, Truth]]:
    """The true masks, and then the segmenter's."""
    picture, instance_ids = reduced(labelled.frame.picture()), labelled.frame.instance_ids()
    assert instance_ids is not None
    true_masks = from_instance_ids(picture, instance_ids)
    for masks in (true_masks, segmenter.segment(picture)) if segmenter else (true_masks,):
        yield masks, truth_of(labelled.labelling, masks, true_masks, instance_ids)


def _example(masks: Panoptic, truth: Truth, depth: InverseDepth | None, left_hand: bool) -> Example:
    return Example(cues_of(survey(masks, depth), masks.rgb, left_hand), truth)


def scoring_examples(labelled: LabelledFrame, segmenter: Segmenter | None, left_hand: bool) -> list[Example]:
    """Each set of masks as a user would run it, with no depth but a real sensor's."""
    depth = labelled.frame.depth()
    return [_example(masks, truth, depth, left_hand) for masks, truth in _masks_of(labelled, segmenter)]


def training_examples(
    labelled: LabelledFrame, segmenter: Segmenter | None, left_hand: bool, random: np.random.Generator
) -> list[Example]:
    """Each set of masks, plain and mirrored, with and without a depth sensor. A mirror swaps the side of traffic."""
    examples, versions, real_depth = [], list(_masks_of(labelled, segmenter)), labelled.frame.depth()
    for masks, truth in versions:
        swapped = truth.targets.copy()
        swapped[:, 2] = np.where(swapped[:, 2] == UNKNOWN, UNKNOWN, _OTHER_SIDE[swapped[:, 2]])
        source = "stereo" if random.random() < 0.6 else "points"
        for flip, view, told in ((False, masks, truth), (True, mirrored(masks), replace(truth, targets=swapped))):
            depth = real_depth or simulated_depth(versions[0][0], source, random)
            depth = replace(depth, values=depth.values[:, ::-1].copy()) if flip else depth
            examples.append(_example(view, told, None, left_hand != flip))
            examples.append(_example(replace(view, rgb=recoloured(view.rgb, random)), told, depth, left_hand != flip))
    return examples
