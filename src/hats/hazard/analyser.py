"""From a frame's entities to its traffic scene graph."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hats.depth.inverse_depth import InverseDepth
from hats.depth.outlines import HEIGHT, WIDTH, sample_street
from hats.hazard.cues import Cues, Survey, cues_of, network_inputs, survey
from hats.hazard.cuts import CutDetector
from hats.hazard.graph import Entity, SceneGraph
from hats.hazard.judgement import Judgement
from hats.panoptic.entities import Panoptic
from hats.runtime.backend import load_runner
from hats.runtime.graph import Graph, digest_of
from hats.runtime.stored import read_header
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.ego_path import SLOWEST, EgoPath
from hats.scene.settings import setting
from hats.scene.tracks import NANOSECONDS
from hats.sight.lane import Lane
from hats.sight.looks import LOOKS, light_shown
from hats.sight.reader import Sight, SightReader, SightSettings
from hats.sight.road_view import STATIONS
from hats.weights import weights_named

if TYPE_CHECKING:
    from torch import nn

MOTION_AGE = 0.6 * NANOSECONDS
LEAST_MEASURED = 0.002
"""A depth map with a smaller share of readings is no depth map. A 16-ring lidar fills about ten times as much."""


@dataclass(frozen=True)
class HazardSettings(SightSettings):
    hazard_model: str = setting("builtin", "builtin, or a file from `hats train hazards`")
    left_hand_traffic: bool = setting(False, "Whether traffic keeps to the left")
    max_depth_age: float = setting(0.15, "Depth further from a picture in time is not used for it", "s", (0.0, 2.0))

    @property
    def weights(self) -> Path:
        return weights_named(self.hazard_model, "hazard")


def _sample() -> tuple[NDArray, ...]:
    street = sample_street()
    straight = Lane.through(STATIONS, np.tile([1.5, -1.5], (len(STATIONS), 1)), 0.02 * STATIONS)
    sight = Sight(straight, np.zeros((len(street.classes) + 1, len(LOOKS)), np.float32))
    seen = survey(street, lambda *_: sight, left_hand_traffic=False)
    return tuple(part[None] for part in network_inputs(cues_of(seen, street.rgb)))


def hazard_graph(weights: Path) -> Graph:
    def build() -> "nn.Module":
        from hats.hazard.network import Committee

        return Committee.load(weights)

    read_header(weights, "hazard")
    return Graph("hazard", digest_of(weights), build, _sample)


class HazardAnalyser:
    """It never waits for depth or motion: it takes what is nearest in time, or does without."""

    def __init__(self, settings: HazardSettings = HazardSettings()) -> None:
        self._settings, self._cuts = settings, CutDetector()
        self._depths: deque[InverseDepth] = deque(maxlen=32)
        self._motions: deque[tuple[int, float, float]] = deque(maxlen=256)
        self._sight, self._runner = SightReader(settings), load_runner(hazard_graph(settings.weights), settings)
        self._runner(*_sample())  # so that no frame waits for a kernel to load
        self.runners = self._sight.runner, self._runner

    @property
    def backend(self) -> str:
        return self._runner.description

    def observe_depth(self, depth: InverseDepth) -> None:
        if self._depths and depth.stamp < self._depths[-1].stamp:
            self._depths.clear()
        if np.count_nonzero(depth.values) > LEAST_MEASURED * depth.values.size:
            self._depths.append(depth)

    def observe_motion(self, stamp: int, speed: float, yaw_rate: float) -> None:
        if self._motions and stamp < self._motions[-1][0]:
            self._motions.clear()
        if np.isfinite(speed + yaw_rate):
            self._motions.append((stamp, speed, yaw_rate))

    def _depth_at(self, stamp: int) -> InverseDepth | None:
        depth = min(self._depths, key=lambda depth: abs(depth.stamp - stamp), default=None)
        return depth if depth and abs(depth.stamp - stamp) <= self._settings.max_depth_age * NANOSECONDS else None

    def _path_at(self, stamp: int) -> EgoPath | None:
        """None where the motion is unknown, or too slow to say where the ego is heading."""
        then, speed, yaw_rate = min(self._motions, key=lambda motion: abs(motion[0] - stamp), default=(0, 0.0, 0.0))
        return EgoPath.from_motion(speed, yaw_rate) if abs(then - stamp) <= MOTION_AGE and speed > SLOWEST else None

    def judge(self, cues: Cues, entities: int) -> Judgement:
        logits = self._runner(*(part[None] for part in network_inputs(cues)))
        return Judgement.from_logits([head[0] for head in logits], cues, entities)

    def analyse(self, panoptic: Panoptic) -> SceneGraph:
        depth = self._depth_at(panoptic.stamp)
        seen = survey(
            panoptic, self._sight.read, self._settings.left_hand_traffic, depth, self._path_at(panoptic.stamp)
        )
        cues = cues_of(seen, panoptic.rgb)
        return SceneGraph(
            panoptic.stamp,
            _entities(seen, self.judge(cues, len(panoptic.classes))),
            panoptic.camera,
            depth.source if depth else "ground_plane",
            panoptic.condition,
            self._cuts.observe(panoptic.stamp, cues.rgb),
        )


def _entities(seen: Survey, judgement: Judgement) -> tuple[Entity, ...]:
    outlines, nearest = seen.outlines, seen.layout.nearest
    rows = zip(
        outlines.classes.tolist(),
        judgement.relevance.tolist(),
        judgement.relations,
        judgement.priority.tolist(),
        np.hypot(*(nearest[:, :2] - outlines.camera.pose[:2, 3]).T).tolist(),
        nearest.tolist(),
        (outlines.borders / (WIDTH, HEIGHT, WIDTH, HEIGHT)).tolist(),
        outlines.areas.tolist(),
        strict=True,
    )
    entities = []
    for number, (kind, relevance, relation, priority, distance, position, box, area) in list(enumerate(rows))[1:]:
        label = ENTITY_CLASSES[kind]
        distance, position = (distance, tuple(position)) if area and label != "sky" else (None, None)
        light = light_shown(seen.looks[number], box[1] == 0) if label == "traffic light" else None
        mechanism, side, severity = relation
        entities.append(
            Entity(number, label, relevance, mechanism, side, severity, priority, distance, position, tuple(box), light)
        )
    return tuple(entities)
