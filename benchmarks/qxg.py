"""One QXG update, on one core, beside qxg_platform's builder: python benchmarks/qxg.py [PEER_CHECKOUT]

Ours estimates velocities, relates both orders of each pair in four calculi, and keeps the window. The peer relates one
order in three calculi. Its checkout is https://github.com/NassimBelmecheri/qxg_platform, and needs `requests`.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from hats.qxg.builder import QxgBuilder
from hats.qxg.dense_traffic import traffic
from hats.qxg.graph import QxgGraph
from hats.scene.tracks import Tracks

FRAMES = {20: (1000, 100), 160: (1000, 20), 500: (300, 4)}  # boxes: ours, the peer's


def milliseconds(steps: Iterator[Callable[[], object]]) -> np.ndarray:
    """The first two steps warm up."""
    taken = []
    for step in steps:
        start = time.perf_counter()
        step()
        taken.append(1000 * (time.perf_counter() - start))
    return np.array(taken[2:])


def our_steps(frames: Iterator[Tracks]) -> Iterator[Callable[[], object]]:
    builder, graph = QxgBuilder(), QxgGraph(window=2.0)
    for tracks in frames:
        yield lambda tracks=tracks: graph.add(builder.update(tracks))


def peer_steps(frames: Iterator[Tracks]) -> Iterator[Callable[[], object]]:
    """Making its objects is not timed."""
    from qxg_platform.domain import TrackedObject
    from qxg_platform.qxg_builder import QXGBuilder

    builder = QXGBuilder({"algebras": {"RA": True, "QTC": True, "distance": True}})
    known: dict[str, TrackedObject] = {}
    for index, tracks in enumerate(frames):
        for name, (x, y, z, length, width, _, _) in zip(tracks.ids, tracks.boxes, strict=True):
            tracked = known.setdefault(name, TrackedObject(len(known), "car", np.zeros(4)))
            tracked.set_world_coord(np.array([x, z, y]))
            tracked.bev_center = np.array([x, y])
            tracked.bev_bbox = np.array([x - length / 2, y - width / 2, x + length / 2, y + width / 2])
            tracked.update_history(index / 10)
        objects = [known[name] for name in tracks.ids]
        yield lambda objects=objects, index=index: builder.build(objects, index)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", metavar="PEER_CHECKOUT", nargs="?", type=Path)
    peer = parser.parse_args().peer
    if peer:
        if not (peer / "src" / "qxg_platform").is_dir():
            parser.error(f"{peer} is not a checkout of qxg_platform")
        sys.path.append(str(peer / "src"))
    for boxes, (our_frames, peer_frames) in FRAMES.items():
        ours = np.percentile(milliseconds(our_steps(traffic(boxes, our_frames))), [50, 99])
        beside = "not run: needs a checkout of qxg_platform | –"
        if peer:
            theirs = np.percentile(milliseconds(peer_steps(traffic(boxes, peer_frames + 2))), [50, 99])
            ratio = theirs / ours
            beside = f"qxg_platform {theirs[0]:.1f} / {theirs[1]:.1f} ms | {ratio[0]:.0f}× / {ratio[1]:.0f}×"
        print(f"| QXG update, {boxes} boxes | {ours[0]:.3f} / {ours[1]:.3f} ms | {beside} |", flush=True)


if __name__ == "__main__":
    main()
