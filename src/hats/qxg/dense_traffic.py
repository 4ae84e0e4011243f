"""Endless dense traffic with ever-new ids, as a load for benchmarks and soak tests."""

from collections.abc import Iterator

import numpy as np

from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import EGO, NANOSECONDS, Tracks

STRETCH = 160.0  # m of road around the ego; what leaves at one end comes back at the other, under a new id
_LANES = np.array([-10.5, -7.0, -3.5, 3.5, 7.0, 10.5])


def traffic(boxes: int, frames: int, rate: float = 10.0) -> Iterator[Tracks]:
    """`boxes` counts the ego, which stops and starts behind a leader. A third of the rest walk on the pavements."""
    rng = np.random.default_rng(0)
    walks = np.arange(boxes) % 3 == 2
    lane = rng.integers(len(_LANES), size=boxes)
    y = np.where(walks, rng.choice([-1, 1], boxes) * rng.uniform(13, 25, boxes), _LANES[lane])
    pace = np.where(walks, rng.uniform(-1.5, 1.5, boxes), np.array([0, 6, 9, -9, -6, 0])[lane])
    start = rng.permutation(boxes) * STRETCH / boxes
    sizes = np.where(walks[:, None], [0.6, 0.6, 1.7], [4.3, 1.8, 1.5])
    classes = np.where(walks, TRACK_CLASSES.index("pedestrian"), TRACK_CLASSES.index("car")).astype(np.uint8)
    y[:2], pace[:2] = 0.0, 0.0
    for frame in range(frames):
        t = frame / rate
        driven = 5 * t + 20 * np.sin(t / 4)
        laps, place = np.divmod(start + pace * t - driven, STRETCH)
        x = driven + place - STRETCH / 2
        x[:2], laps[:2] = (driven, driven + 14 + 5 * np.cos(t / 4))[:boxes], 0
        rows = np.column_stack([x, y, sizes[:, 2] / 2, sizes, np.pi * (pace < 0)])
        rows[1:, :2] += rng.normal(0, 0.05, (boxes - 1, 2))
        ids = (EGO, *(f"{row}.{lap}" for row, lap in enumerate(np.abs(laps).astype(int).tolist()) if row))
        yield Tracks(round(t * NANOSECONDS), ids, classes, rows)
