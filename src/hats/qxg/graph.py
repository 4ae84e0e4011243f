"""The graph over a window of time: objects are nodes, and each ordered pair's edge is a chain of relations."""

import json
import zipfile
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hats.qxg.calculi import BUILT_IN, load_calculus
from hats.qxg.frame import QxgFrame
from hats.scene.classes import TRACK_CLASSES
from hats.scene.errors import InputError
from hats.scene.output import whole_or_nothing
from hats.scene.tracks import NANOSECONDS, Tracks

if TYPE_CHECKING:
    import networkx

FORMAT_VERSION = 1
CLOSEST_FRAMES = NANOSECONDS // 100  # faster input is thinned, so that the window's length bounds its memory
_MOTION = ("velocities", "accelerations", "yaw_rates", "ages")

Link = tuple[int, dict[str, str]]
"""One step of a relation chain: a stamp, and each calculus's relation by name."""


class QxgGraph:
    """Keeps the last `window` seconds of frames. `relation_names` is a builder's, and is needed for users' calculi."""

    def __init__(self, window: float, relation_names: Mapping[str, tuple[str, ...]] | None = None) -> None:
        self.window = window
        self.relation_names = relation_names or {name: load_calculus(name).RELATIONS for name in BUILT_IN}
        self.frames: deque[QxgFrame] = deque()

    def add(self, frame: QxgFrame) -> None:
        """A repeated stamp replaces its frame, and an earlier one starts afresh."""
        frames, stamp = self.frames, frame.tracks.stamp
        if frames and stamp < frames[-1].tracks.stamp:
            frames.clear()
        repeated = frames and stamp == frames[-1].tracks.stamp
        if repeated or (len(frames) > 1 and frames[-1].tracks.stamp - frames[-2].tracks.stamp < CLOSEST_FRAMES):
            frames.pop()
        frames.append(frame)
        while stamp - frames[0].tracks.stamp > self.window * NANOSECONDS:
            frames.popleft()

    def nearest(self, stamp: int) -> QxgFrame:
        """The kept frame that is nearest in time."""
        after = min(bisect_left(self.frames, stamp, key=lambda frame: frame.tracks.stamp), len(self.frames) - 1)
        return min(self.frames[max(after - 1, 0)], self.frames[after], key=lambda f: abs(f.tracks.stamp - stamp))

    def chain(self, a: str, b: str) -> list[Link]:
        """How b has related to a, oldest first, in every kept frame that has both."""
        return [link for frame in self.frames if (link := self.link(frame, a, b))]

    def link(self, frame: QxgFrame, a: str, b: str) -> Link | None:
        """How b relates to a in one frame, if it has both."""
        try:
            return self._link(frame, frame.tracks.ids.index(a), frame.tracks.ids.index(b))
        except ValueError:
            return None

    def to_networkx(self) -> "networkx.DiGraph":
        """Each node has its `class`, and each edge its `chain`."""
        import networkx

        graph = networkx.DiGraph()
        chains: dict[tuple[str, str], list[Link]] = {}
        for frame in self.frames:
            ids = frame.tracks.ids
            for row, a in enumerate(ids):
                graph.add_node(a, **{"class": TRACK_CLASSES[frame.tracks.classes[row]]})
                for column, b in enumerate(ids):
                    if row != column:
                        chains.setdefault((a, b), []).append(self._link(frame, row, column))
        graph.add_edges_from((a, b, {"chain": chain}) for (a, b), chain in chains.items())
        return graph

    def save(self, path: Path, overwrite: bool = False) -> None:
        """Writes an .npz file."""
        header = {
            "format_version": FORMAT_VERSION,
            "window": self.window,
            "relation_names": dict(self.relation_names),
            "frames": [(frame.tracks.stamp, frame.tracks.ids, frame.calculi, frame.noise) for frame in self.frames],
        }
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        for index, frame in enumerate(self.frames):
            arrays |= {f"{index}/{name}": getattr(frame, name) for name in (*_MOTION, "relations")}
            arrays |= {f"{index}/classes": frame.tracks.classes, f"{index}/boxes": frame.tracks.boxes}
        with whole_or_nothing(path, overwrite) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> "QxgGraph":
        try:
            with np.load(path) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["format_version"] != FORMAT_VERSION:
                    raise InputError(f"{path} has format version {header['format_version']}, not {FORMAT_VERSION}")
                graph = cls(header["window"], {name: tuple(names) for name, names in header["relation_names"].items()})
                for index, (stamp, ids, calculi, noise) in enumerate(header["frames"]):
                    tracks = Tracks(stamp, tuple(ids), stored[f"{index}/classes"], stored[f"{index}/boxes"])
                    motion = {name: stored[f"{index}/{name}"] for name in (*_MOTION, "relations")}
                    graph.frames.append(QxgFrame(tracks, calculi=tuple(calculi), noise=noise, **motion))
        except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is not a graph that `hats qxg --out` saved") from error
        return graph

    def _link(self, frame: QxgFrame, row: int, column: int) -> Link:
        named = zip(frame.calculi, frame.relations[:, row, column].tolist(), strict=True)
        names = self.relation_names
        return frame.tracks.stamp, {name: names[name][code] if name in names else str(code) for name, code in named}
