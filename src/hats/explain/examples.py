"""What training and scoring take from a drive. None of it needs a label."""

import math
from collections.abc import Container
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hats.datasets.drive import Drive
from hats.explain import anomalies
from hats.explain.actions import HELD_BACK
from hats.explain.blame import cues_of, is_candidate, role_of
from hats.explain.drives import given_actions
from hats.explain.paper_method import manoeuvre_of
from hats.explain.relation_chain import chain_features, chain_frames
from hats.explain.settings import ExplainerSettings
from hats.explain.viewpoint import Viewpoint
from hats.qxg.builder import QxgBuilder
from hats.qxg.drives import tracks_of
from hats.qxg.frame import QxgFrame
from hats.qxg.graph import QxgGraph
from hats.qxg.settings import QxgSettings
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import EGO, NANOSECONDS

SPACING = 0.4  # s between examples: frames nearer than this say the same
OUTCOME, OUTCOME_AT_REST = 0.5, 2.0  # s until the action that a frame is asked to explain
SEEN_AROUND = 40.0  # m: another driver's surroundings are tracked only this near the ego
_DRIVEN = [TRACK_CLASSES.index(name) for name in ("car", "truck", "bus")]
_ALL_PATTERNS = np.ones(math.prod(anomalies.PATTERNS), np.bool_)


@dataclass
class Bag:
    """One driver at one moment, and the road users that might hold it back."""

    speed: float
    stands: bool
    roles: list[int]
    cues: list[tuple[float, ...]]
    held_back: bool = False  # a moment later


@dataclass
class Examples:
    name: str
    location: str
    calculi: tuple[str, ...] = ()
    bags: list[Bag] = field(default_factory=list)
    chains: list[tuple[str, NDArray[np.uint8]]] = field(default_factory=list)  # a frame's manoeuvre, its chains
    pattern_counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(len(_ALL_PATTERNS), np.int64))
    sightings: NDArray[np.int64] = field(default_factory=lambda: np.zeros(len(anomalies.GROUPS), np.int64))


def examples_of(drive: Drive, qxg: QxgSettings, settings: ExplainerSettings, *, bags: bool = True) -> Examples:
    examples = Examples(drive.name, getattr(drive, "location", ""))
    builder, graph = QxgBuilder(qxg), QxgGraph(settings.window)
    given = given_actions(drive, EGO)
    views: dict[str, Viewpoint] = {}
    waiting: list[tuple[float, str, Bag]] = []
    sampled = -math.inf
    for tracks in tracks_of(drive):
        frame, now = builder.update(tracks), tracks.stamp / NANOSECONDS
        graph.add(frame)
        views = {name: view for name, view in views.items() if name in tracks.ids and frame.ages[0] > 0}
        for row in _drivers(frame, views) if bags else [0]:
            name = tracks.ids[row]
            if name not in views:
                views[name] = Viewpoint(name, settings)
            views[name].update(frame, row, None if row else given.get(tracks.stamp))
        for due, name, bag in waiting:
            if due <= now < due + 1 and name in views:
                examples.bags.append(replace(bag, held_back=views[name].action in HELD_BACK))
        waiting = [entry for entry in waiting if now < entry[0] < now + OUTCOME_AT_REST]
        if abs(now - sampled) < SPACING or frame.ages[0] < 0.9:
            continue
        sampled, examples.calculi = now, frame.calculi
        _, features = chain_features(chain_frames(graph, tracks.stamp, settings.chain_step), EGO)
        examples.chains.append((manoeuvre_of(views[EGO].action, views[EGO].steering), features.astype(np.uint8)))
        if bags:
            np.add.at(examples.pattern_counts, anomalies.close_pairs(frame, _ALL_PATTERNS)[:, 2].astype(np.intp), 1)
            examples.sightings += anomalies.sightings_in(frame)
            waiting += [_open_bag(view, now) for view in views.values() if view.stamp == tracks.stamp]
    return examples


def _drivers(frame: QxgFrame, known: Container[str]) -> list[int]:
    """The ego, and near vehicles that have been seen to move: a parked car is held back by nothing."""
    tracks = frame.tracks
    near = np.hypot(*(tracks.boxes[:, :2] - tracks.boxes[0, :2]).T) < SEEN_AROUND
    driven = np.isin(tracks.classes, _DRIVEN) & (np.hypot(*frame.velocities.T) > 2.0) & (frame.ages > 0.9)
    return [row for row, name in enumerate(tracks.ids) if row == 0 or (near[row] and (driven[row] or name in known))]


def _open_bag(view: Viewpoint, now: float) -> tuple[float, str, Bag]:
    candidates = [other for other in view.around.values() if is_candidate(other)]
    stands = view.action == "stop"
    roles = [role_of(other) for other in candidates]
    bag = Bag(view.speed, stands, roles, list(map(cues_of, candidates, roles)))
    return now + (OUTCOME_AT_REST if stands else OUTCOME) - 0.1, view.actor, bag
