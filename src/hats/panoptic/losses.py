"""What the segmenter's output is held to: a class for every cell, and its instance's box for every thing's cell."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from hats.panoptic.ground_truth import TAUGHT_CLASS
from hats.panoptic.layout import BOX, CLASSES, QUALITY, STRIDE
from hats.panoptic.regions import NO_CLASS


@dataclass(frozen=True)
class Targets:
    """Tensors over the output's cells, with any leading dimensions."""

    classes: Tensor  # (..., h, w) bytes
    reach: Tensor  # (..., h, w, 4) cells to the left, top, right and bottom of the instance
    weights: Tensor  # (..., h, w); 0 off instances, and larger on small ones


def targets_of(instance_ids: NDArray[np.uint16]) -> Targets:
    cells = instance_ids[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    reach, weights = np.ones((*cells.shape, 4), np.float32), np.zeros(cells.shape, np.float32)
    codes, numbers = np.unique(cells, return_inverse=True)
    numbers = numbers.reshape(cells.shape)
    for number, (down, across) in enumerate(ndimage.find_objects(numbers + 1)):
        if codes[number] >= 1000:
            y, x = np.nonzero(numbers[down, across] == number)
            height, width = down.stop - down.start, across.stop - across.start
            at = (y + down.start, x + across.start)
            reach[at] = np.column_stack([x + 0.5, y + 0.5, width - x - 0.5, height - y - 0.5])
            weights[at] = max(len(x), 30) ** -0.5
    return Targets(torch.from_numpy(TAUGHT_CLASS[cells]), torch.from_numpy(reach).half(), torch.from_numpy(weights))


def panoptic_loss(output: Tensor, targets: Targets, class_weights: Tensor) -> Tensor:
    """`output` is (B, CHANNELS, h, w)."""
    cells = output.permute(0, 2, 3, 1).flatten(0, 2)
    classes, weights = targets.classes.flatten().long(), targets.weights.flatten()
    known = classes != NO_CLASS
    cells, classes, weights = cells[known].float(), classes[known], weights[known]
    log_chances = F.log_softmax(cells[:, :CLASSES], dim=1)
    log_right = log_chances.gather(1, classes[:, None])[:, 0]
    emphasis = class_weights[classes] * (1 + 5 * weights)
    semantic = -(log_right * emphasis).sum() / emphasis.sum().clamp(min=1)

    # A soft overlap for each class that is present: the mean of these is what mIoU measures.
    truth = torch.bincount(classes, minlength=CLASSES)
    shared = torch.zeros_like(class_weights).index_add(0, classes, log_right.exp())
    overlap = shared / (log_chances.exp().sum(0) + truth - shared + 1)
    present = truth >= 8
    jaccard = ((1 - overlap) * present).sum() / present.sum().clamp(min=1)

    things = weights > 0
    cells, weights, true = cells[things], weights[things], targets.reach.flatten(0, 2)[known][things].float()
    predicted = cells[:, BOX].clamp(-2, 6).exp()
    common = _area(torch.minimum(predicted, true))
    iou = common / (_area(predicted) + _area(true) - common)
    quality = F.binary_cross_entropy_with_logits(cells[:, QUALITY], iou.detach(), reduction="none")
    boxes = ((0.5 * quality - iou.clamp(min=1e-3).log()) * weights).sum() / weights.sum().clamp(min=20)
    return semantic + 0.7 * jaccard + boxes


def _area(reach: Tensor) -> Tensor:
    return (reach[:, 0] + reach[:, 2]) * (reach[:, 1] + reach[:, 3])
