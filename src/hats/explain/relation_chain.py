"""The paper's relation chains: five frames of a pair's edge, as a classifier's input."""

import numpy as np
from numpy.typing import NDArray

from hats.qxg.frame import QxgFrame
from hats.qxg.graph import QxgGraph
from hats.scene.tracks import NANOSECONDS

CHAIN_LENGTH = 5
_PARTS = {"ra": 13, "qtc": 3}  # these hold two relations in their byte, to this base


def chain_frames(graph: QxgGraph, stamp: int, step: float) -> list[QxgFrame]:
    """The chain that ends at `stamp`, oldest first. Its frames are `step` seconds apart at any frame rate."""
    return [graph.nearest(stamp - round(back * step * NANOSECONDS)) for back in reversed(range(CHAIN_LENGTH))]


def chain_features(frames: list[QxgFrame], actor: str) -> tuple[list[str], NDArray[np.float32]]:
    """Each other road user of the last frame, and a row of relation numbers for it.

    A frame that lacks one of the pair repeats the next frame's relations.
    """
    others = [name for name in frames[-1].tracks.ids if name != actor]
    links = np.zeros((len(frames[-1].calculi), len(others)), np.uint8)
    columns: list[NDArray[np.uint8]] = []
    for frame in reversed(frames):
        row_of = {name: row for row, name in enumerate(frame.tracks.ids)}
        if actor in row_of:
            rows = np.array([row_of.get(name, -1) for name in others], np.intp)
            links = np.where(rows >= 0, frame.relations[:, row_of[actor], rows], links)
        for calculus, codes in zip(frame.calculi, links, strict=True):
            columns += divmod(codes, _PARTS[calculus]) if calculus in _PARTS else (codes,)
    return others, np.array(columns, np.float32).T
