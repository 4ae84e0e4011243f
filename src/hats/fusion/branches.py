"""What fusion remembers of each branch. To start afresh is to make a new one."""

from collections import deque
from dataclasses import replace
from itertools import compress

import numpy as np

from hats.explain.explanation import Explanation
from hats.fusion.matching import match
from hats.fusion.motion import assess
from hats.fusion.settings import FusionSettings
from hats.fusion.sightings import Sighting, follow
from hats.fusion.smoothing import Held
from hats.fusion.steering import straightest_curvature
from hats.fusion.surroundings import Surroundings
from hats.fusion.tracked import Tracked, follow_tracks
from hats.hazard.graph import SceneGraph
from hats.scene.tracks import NANOSECONDS

LONGEST_SKEW = 0.75 * NANOSECONDS
"""Tracks are not carried further than this to meet a picture."""

KEPT_FRAMES = 128  # a scene graph arrives late, and is matched to the tracks of its own time


class MotionBranch:
    def __init__(self, settings: FusionSettings) -> None:
        self.hazardous: dict[str, Tracked] = {}
        self.explanation: Explanation | None = None
        self._settings = settings
        self._frames: deque[Surroundings] = deque(maxlen=KEPT_FRAMES)

    @property
    def newest(self) -> Surroundings | None:
        return self._frames[-1] if self._frames else None

    def observe(self, around: Surroundings) -> None:
        self._frames.append(around)
        known = np.array([name in self.hazardous for name in around.ids], bool)
        self._assessment = assess(around, straightest_curvature(self._frames), known, self._settings)
        around = self._frames[-1] = replace(around, parked=frozenset(compress(around.ids, self._assessment.parked)))
        self.hazardous = follow_tracks(self.hazardous, around, self._assessment, self._settings.severity_hold)

    def nearest(self, stamp: int) -> Surroundings | None:
        nearest = min(reversed(self._frames), key=lambda frame: abs(frame.stamp - stamp), default=None)
        return nearest if nearest and abs(nearest.stamp - stamp) <= LONGEST_SKEW else None

    def measured(self, name: str) -> Tracked | None:
        """A track of the newest frame, hazardous or not."""
        around = self.newest
        if name in self.hazardous or not around or name not in around.ids:
            return self.hazardous.get(name)
        return Tracked.of(around, self._assessment, around.ids.index(name), Held())


class CameraBranch:
    def __init__(self, settings: FusionSettings) -> None:
        self.newest: SceneGraph | None = None
        self.sightings: list[Sighting] = []
        self.matches: dict[int, str] = {}  # each matched entity's track
        self._settings = settings
        self._earlier: list[Sighting] = []

    def observe(self, graph: SceneGraph, around: Surroundings | None) -> None:
        self.newest = graph
        # A sharp turn between slow frames looks like a cut, which unbroken tracks show that it is not.
        is_cut = graph.cut and not (around and around.ego_age > 0)
        self._earlier = self.sightings if graph.condition == "ok" and not is_cut else []
        self.match_to(around)

    def match_to(self, around: Surroundings | None) -> None:
        """It can be done again for the same graph, when tracks come that are nearer to its time."""
        graph = self.newest
        if graph is None or graph.condition == "frozen":  # its hazards are of some time ago
            self.matches, self.sightings = {}, []
            return
        self.matches = match(graph, around) if around else {}
        self.sightings = follow(self._earlier, graph, self.matches, around, self._settings)
