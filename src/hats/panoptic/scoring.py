"""mIoU and panoptic quality as the Cityscapes benchmark defines them, and the recall of road users near the ego."""

import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import outlines_of
from hats.depth.ranging import ranges_of
from hats.panoptic.entities import Panoptic
from hats.panoptic.ground_truth import SCORED_CLASS, from_instance_ids
from hats.panoptic.regions import NO_CLASS, nearest_resized, overlaps
from hats.scene.camera import Picture
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING

KNOWN = len(ENTITY_CLASSES)
NEAR = 30.0
GROUPS = {"people": ("person", "rider"), "vehicles": ("car", "truck", "bus", "train")}


class PanopticScore:
    def __init__(self) -> None:
        self._confusion = np.zeros((KNOWN + 1, KNOWN + 1), np.int64)
        self._iou, self._hits, self._errors = np.zeros((3, KNOWN))
        self._near: dict[str, list[tuple[float, float]]] = {name: [] for name in GROUPS}

    def add(self, predicted: Panoptic, instance_ids: NDArray[np.uint16]) -> None:
        ids = nearest_resized(predicted.ids, *instance_ids.shape[::-1])
        classes = np.append(KNOWN, predicted.classes)
        self._confusion += overlaps(np.minimum(SCORED_CLASS[instance_ids], KNOWN), KNOWN, classes[ids], KNOWN)
        self._add_segments(ids, classes, instance_ids)
        self._add_near(predicted, instance_ids)

    def _add_segments(self, ids: NDArray, classes: NDArray, instance_ids: NDArray) -> None:
        """All regions of one class of stuff are one segment. What lies mostly on void or a crowd is no error."""
        segments = np.where(classes < FIRST_THING, len(classes) + classes, np.arange(len(classes)))
        classes = np.append(classes, np.arange(FIRST_THING))
        codes = np.flatnonzero(np.bincount(instance_ids.ravel()))
        shared = overlaps(segments[ids], len(classes) - 1, np.searchsorted(codes, instance_ids), len(codes) - 1)
        true_classes = SCORED_CLASS[codes]
        void = true_classes == NO_CLASS
        crowd = ~void & (true_classes >= FIRST_THING) & (codes < 1000)
        areas, on_void, alike = shared.sum(axis=1), shared[:, void].sum(axis=1), classes[:, None] == true_classes
        ious = shared / np.maximum((areas - on_void)[:, None] + shared.sum(axis=0) - shared, 1)
        matches = alike & ~crowd & (ious > 0.5)
        excused = on_void + (shared * (alike & crowd)).sum(axis=1) > 0.5 * areas
        matched = classes[np.nonzero(matches)[0]]
        np.add.at(self._iou, matched, ious[matches])
        np.add.at(self._hits, matched, 1)
        np.add.at(self._errors, true_classes[~void & ~crowd & ~matches.any(axis=0)], 1)
        np.add.at(self._errors, classes[(classes < KNOWN) & (areas > 0) & ~excused & ~matches.any(axis=1)], 1)

    def _add_near(self, predicted: Panoptic, instance_ids: NDArray) -> None:
        single = np.where((SCORED_CLASS[instance_ids] >= FIRST_THING) & (instance_ids < 1000), 0, instance_ids)
        truth = from_instance_ids(Picture(0, predicted.rgb, predicted.camera), single)
        ranges = ranges_of(outlines_of(truth))
        near = np.hypot(1, np.abs(ranges.bearings).min(axis=1)) / ranges.nearness <= NEAR
        shared = overlaps(truth.ids, len(truth.classes), predicted.ids, len(predicted.classes))
        ious = shared / np.maximum(shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared, 1)
        for name, members in GROUPS.items():
            numbers = [ENTITY_CLASSES.index(member) for member in members]
            theirs, ours = (np.append(False, np.isin(masks.classes, numbers)) for masks in (truth, predicted))
            for entity in np.flatnonzero(theirs & near):
                seen = shared[entity, ours].sum() > 0.5 * shared[entity].sum()
                self._near[name].append((seen, ious[entity, ours].max(initial=0) > 0.5))

    def by_class(self) -> dict[str, dict[str, float]]:
        """Percent; NaN for a class that is neither there nor predicted."""
        confusion = self._confusion[:KNOWN]
        right = np.diag(confusion)
        with np.errstate(invalid="ignore"):
            ious = right / (confusion.sum(axis=1) + confusion.sum(axis=0)[:KNOWN] - right)
            qualities = self._iou / (self._hits + self._errors / 2)
        return {name: {"IoU": 100 * ious[n], "PQ": 100 * qualities[n]} for n, name in enumerate(ENTITY_CLASSES)}

    def summary(self) -> dict[str, float]:
        """A near road user is `seen` if most of it is covered by its kind, and `apart` if one entity matches it."""
        ious, qualities = np.array([list(row.values()) for row in self.by_class().values()]).T
        figures = {"mIoU": float(np.nanmean(ious)), "PQ": float(np.nanmean(qualities))}
        for name, outcomes in self._near.items():
            seen, apart = 100 * np.mean(outcomes or [(np.nan, np.nan)], axis=0)
            figures |= {f"near {name} seen": seen, f"near {name} apart": apart}
        return figures
