"""Seeded errors as large as the SparseDrive camera tracker's, for scoring under noise."""

import math
from dataclasses import replace

import numpy as np

from hats.scene.tracks import YAW, Tracks

POSITION = 0.35 / math.sqrt(2 * math.log(2))  # m on each axis, for a median error of 0.35 m
HEADING = 0.07 / 0.6745  # rad, for a median error of 0.07 rad
FLIPPED = 0.01


def with_noise(tracks: Tracks, rng: np.random.Generator) -> Tracks:
    """The ego's pose is left alone: it does not come from the tracker."""
    boxes, count = tracks.boxes.copy(), len(tracks.ids) - 1
    boxes[1:, :2] += rng.normal(0.0, POSITION, (count, 2))
    boxes[1:, YAW] += rng.normal(0.0, HEADING, count) + math.pi * (rng.random(count) < FLIPPED)
    return replace(tracks, boxes=boxes)
