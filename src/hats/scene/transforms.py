"""A small transform buffer, for the nodes and for bags alike. Unlike tf2's, it starts afresh when time jumps back."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from hats.scene.poses import Pose, inverse, pose_from, refuse_unsound
from hats.scene.tracks import NANOSECONDS

HISTORY = 10 * NANOSECONDS
LONGEST_GAP = 3 * NANOSECONDS // 2
"""Samples further apart than this are not interpolated, and one this much older than the newest is a jump back."""
LONGEST_REACH = NANOSECONDS // 4
"""How far motion is continued past its first or last sample."""
_MOST_SAMPLES, _MOST_LINKS = 10_000, 1000


class _Link:
    """A child frame's pose in its parent, over time."""

    def __init__(self, static: bool) -> None:
        self.static = static
        self.stamps: list[int] = []
        self._values: list[tuple[float, ...]] = []  # position and quaternion
        self._has_moved = False

    def add(self, stamp: int, value: tuple[float, ...]) -> None:
        self._has_moved |= bool(self._values) and value != self._values[-1]
        if self.static or (self.stamps and stamp < self.stamps[-1] - LONGEST_GAP):
            self.stamps, self._values = [], []
        at = bisect_left(self.stamps, stamp)
        end = at + (at < len(self.stamps) and self.stamps[at] == stamp)
        self.stamps[at:end], self._values[at:end] = [stamp], [value]
        old = max(bisect_left(self.stamps, self.stamps[-1] - HISTORY), len(self.stamps) - _MOST_SAMPLES)
        del self.stamps[:old], self._values[:old]

    def near(self, stamp: int) -> bool:
        return self.static or self.stamps[0] - LONGEST_GAP <= stamp <= self.stamps[-1] + LONGEST_GAP

    def newest(self) -> Pose:
        return _pose(self._values[-1])

    def at(self, stamp: int, reach: int) -> Pose | None:
        stamps = self.stamps
        if self.static or (len(stamps) > 2 and not self._has_moved):  # a mounting that is sent on /tf
            return self.newest()
        after = bisect_left(stamps, stamp)
        nearest = min(range(max(after - 1, 0), min(after + 1, len(stamps))), key=lambda at: abs(stamps[at] - stamp))
        if stamps[nearest] == stamp:
            return _pose(self._values[nearest])
        if 0 < after < len(stamps) and stamps[after] - stamps[after - 1] <= LONGEST_GAP:
            return self._between(after - 1, after, stamp)
        if (beyond := abs(stamps[nearest] - stamp)) > reach:
            return None
        # Continue the motion from a sample at least as far inside, so that noise is not magnified.
        inward = range(nearest - 1, -1, -1) if stamp > stamps[nearest] else range(nearest + 1, len(stamps))
        other = next((at for at in inward if abs(stamps[at] - stamps[nearest]) >= beyond), None)
        return _pose(self._values[nearest]) if other is None else self._between(nearest, other, stamp)

    def _between(self, first: int, second: int, stamp: int) -> Pose:
        start, end = np.array(self._values[first]), np.array(self._values[second])
        if start[3:] @ end[3:] < 0:
            end[3:] *= -1
        share = (stamp - self.stamps[first]) / (self.stamps[second] - self.stamps[first])
        return _pose((start + share * (end - start)).tolist())


def _pose(value: Sequence[float]) -> Pose:
    return pose_from(value[:3], value[3:])


class TransformBuffer:
    def __init__(self) -> None:
        self._links: dict[tuple[str, str, bool], _Link] = {}  # by parent, child, and whether it is a stand-by

    def add(
        self, parent: str, child: str, stamp: int, value: tuple[float, ...], static: bool = False, standby: bool = False
    ) -> None:
        """`value` is a position and a quaternion. A stand-by, such as odometry, counts only while TF lacks its link."""
        refuse_unsound(value[:3], value[3:])
        key = parent, child, standby
        if key not in self._links:
            if len(self._links) >= _MOST_LINKS:  # some trackers send a frame for each object
                del self._links[
                    min(self._links, key=lambda old: (self._links[old].static, self._links[old].stamps[-1]))
                ]
            self._links[key] = _Link(static)
        self._links[key].static |= static
        self._links[key].add(stamp, value)

    def ancestors(self, frame: str) -> list[str]:
        """Nearest first."""
        parents = {child: parent for parent, child, _ in sorted(self._links, key=lambda key: not key[2])}
        line = [frame]
        while line[-1] in parents and parents[line[-1]] not in line:
            line.append(parents[line[-1]])
        return line[1:]

    def mounting(self, body: str, frame: str) -> Pose | None:
        """The newest pose of a frame that rides on `body`, or None if it does not."""
        below = body in self.ancestors(frame)
        path = self._path(body, frame, lambda key, link: below or link.static)
        return None if path is None else _chained([(link.newest(), down) for link, down in path])

    def lookup(self, target: str, source: str, stamp: int, reach: int = 0) -> Pose | None:
        """The pose of `source` in `target`, or None if the samples are more than `reach` from covering the stamp."""

        def usable(key: tuple[str, str, bool], link: _Link) -> bool:
            rival = self._links.get((*key[:2], False)) if key[2] else None
            return link.near(stamp) and not (rival and rival.near(stamp))

        path = self._path(target, source, usable)
        steps = [(pose, down) for link, down in path or () if (pose := link.at(stamp, reach)) is not None]
        return _chained(steps) if path is not None and len(steps) == len(path) else None

    def newest_stamp(self, target: str, source: str) -> int | None:
        """The latest time at which the two frames were joined, or None if they never were by anything that moves."""
        path = self._path(target, source, lambda key, link: True) or ()
        return min((link.stamps[-1] for link, _ in path if not link.static), default=None)

    def _path(
        self, start: str, goal: str, usable: Callable[[tuple[str, str, bool], _Link], bool]
    ) -> list[tuple[_Link, bool]] | None:
        """The fewest links from one frame to another, each with whether it is walked from parent to child."""
        neighbours: dict[str, list[tuple[str, _Link, bool]]] = {}
        for key, link in self._links.items():
            if usable(key, link):
                neighbours.setdefault(key[0], []).append((key[1], link, True))
                neighbours.setdefault(key[1], []).append((key[0], link, False))
        paths: dict[str, list[tuple[_Link, bool]]] = {start: []}
        frontier = deque([start])
        while frontier and goal not in paths:
            frame = frontier.popleft()
            for other, link, down in neighbours.get(frame, ()):
                if other not in paths:
                    paths[other] = [*paths[frame], (link, down)]
                    frontier.append(other)
        return paths.get(goal)


def _chained(steps: list[tuple[Pose, bool]]) -> Pose:
    result = np.eye(4)
    for pose, down in steps:
        result = result @ (pose if down else inverse(pose))
    return result
