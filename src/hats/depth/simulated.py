"""Sensor depth for training frames that have none, made from their true masks. It never enters an end-to-end score."""

import cv2
import numpy as np

from hats.depth.inverse_depth import InverseDepth
from hats.depth.outlines import outlines_of
from hats.depth.ranging import ground_plane_depth, ranges_of
from hats.panoptic.entities import Panoptic

WIDTH, HEIGHT = 256, 128
HOLES = 0.15
"""The share of pixels at which Cityscapes' stereo matching fails."""


def simulated_depth(truth: Panoptic, source: str, random: np.random.Generator) -> InverseDepth:
    """`stereo` is dense, with blotchy noise and holes. `points` is a lidar's rings."""
    outlines = outlines_of(truth)
    inverse = ground_plane_depth(outlines, ranges_of(outlines), WIDTH, HEIGHT) * np.exp(random.normal(0, 0.06))

    def blotches(rows: int) -> np.ndarray:
        return cv2.resize(random.standard_normal((rows, 2 * rows), np.float32), (WIDTH, HEIGHT))

    if source == "stereo":
        inverse = inverse * np.exp(0.04 * blotches(8)) + 0.0015 * blotches(48)
        shadowed = np.diff(inverse, axis=1, append=0) > 0.02  # left of a nearer thing, which hides it from one camera
        failures = blotches(24)
        seen = ~shadowed & (failures < np.quantile(failures, 1 - random.uniform(0.3, 1.7) * HOLES))
        seen[:, : random.integers(WIDTH // 16)] = False
    else:
        rings, step = np.zeros((HEIGHT, WIDTH), bool), random.integers(2, 8)
        rings[random.integers(HEIGHT // 8, HEIGHT // 3) :: step] = True
        seen = rings & (random.random(rings.shape) < random.uniform(0.3, 0.9)) & (inverse > 1 / 80)
    return InverseDepth(truth.stamp, np.where(seen, inverse.clip(0), 0).astype(np.float32), source)
