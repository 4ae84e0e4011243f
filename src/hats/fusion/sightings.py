"""The camera's hazards, followed from frame to frame."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hats.fusion.imminence import ROUTINE_BRAKING
from hats.fusion.levels import CAUTION, IMMINENT, INFO, IRRELEVANT, LOW
from hats.fusion.matching import TRACKED_AS, best_pairs, image_boxes, overlaps
from hats.fusion.placing import CREEPING, TURNING
from hats.fusion.settings import FusionSettings
from hats.fusion.smoothing import COASTING, Held
from hats.fusion.surroundings import Surroundings, Values, from_body
from hats.hazard.graph import Entity, SceneGraph
from hats.scene.camera import Camera
from hats.scene.classes import SEVERITIES
from hats.scene.tracks import NANOSECONDS

LEAST_OVERLAP = 0.15
PADDING = 0.02
FARTHEST_CAUTION = 35.0  # m: further off, only its motion can make a tracked object urgent

_keys = itertools.count(1)


@dataclass(frozen=True)
class Sighting:
    """Something that the camera has lately found relevant."""

    key: int  # the same from frame to frame
    stamp: int  # of the last frame that showed it
    entity: Entity  # as it was then, with the side and the light's colour that it last had
    track: str | None
    held: Held


def position_at(sighting: Sighting, around: Surroundings | None, stamp: int) -> tuple[float, float, float] | None:
    """Where it is by then, if it stands still."""
    if sighting.entity.position is None or around is None:
        return sighting.entity.position
    x, y, z = sighting.entity.position
    moved = around.carried(np.array(complex(x, y)), (stamp - sighting.stamp) / NANOSECONDS)
    return float(moved.real), float(moved.imag), z


def _expected_box(sighting: Sighting, around: Surroundings | None, camera: Camera, stamp: int) -> Values:
    box = np.array(sighting.entity.box)
    if sighting.entity.position is None or around is None:
        return box
    pixels, depths = camera.project(np.array([sighting.entity.position, position_at(sighting, around, stamp)]))
    if depths.min() < 1:
        return box if depths[0] < 1 else np.zeros(4)
    before, after = np.tile(pixels / (camera.width, camera.height), 2)
    return (after + (box - before) * depths[0] / depths[1]).clip(0, 1)


def _kind(label: str) -> object:
    """Segmenters waver between car and truck, or person and rider."""
    return label if label in ("pole", "traffic sign", "fence", "wall") else TRACKED_AS.get(label, label)


def _successors(
    before: Sequence[Sighting], graph: SceneGraph, tracks: dict[int, str], around: Surroundings | None
) -> dict[int, Sighting]:
    """The earlier sighting of each entity that has one."""
    if not before or not graph.entities:
        return {}
    now = image_boxes(graph.entities)
    expected = np.array([_expected_box(sighting, around, graph.camera, graph.stamp) for sighting in before])
    unmoved = image_boxes([sighting.entity for sighting in before])  # a kerb or a lead vehicle keeps its place
    scores = np.maximum(overlaps(expected, now, PADDING)[0], overlaps(unmoved, now, PADDING)[0])
    kinds = [_kind(entity.label) for entity in graph.entities]
    now_tracks = [tracks.get(entity.id) for entity in graph.entities]
    for row, sighting in enumerate(before):
        if sighting.track is not None:
            scores[row] += [0 if track is None else 1 if track == sighting.track else -1 for track in now_tracks]
        kind = _kind(sighting.entity.label)
        scores[row] *= [other == kind for other in kinds]
    return {graph.entities[column].id: before[row] for row, column in best_pairs(scores, LEAST_OVERLAP)}


def _severity(entity: Entity, track: str | None, around: Surroundings | None, settings: FusionSettings) -> int:
    """The network's, but where the ego's motion is known, that decides what is imminent."""
    if entity.severity is None:
        return IRRELEVANT
    severity = SEVERITIES.index(entity.severity)
    if around and track in around.parked:
        # One picture cannot tell a parked car from a driving one, but only it shows that a car waits at a junction.
        # From a turning ego, though, every parked row looks like that.
        may_pull_out = entity.mechanism == "intersection" and abs(around.yaw_rate) < TURNING / 2
        return min(severity, CAUTION if may_pull_out else LOW)
    if around and track is not None:
        is_far = abs(around.centres[around.ids.index(track)]) > FARTHEST_CAUTION
        return min(severity, INFO if is_far else CAUTION)
    if around is None or entity.position is None:
        return severity
    if around.ego_age == 0:  # the next frame will tell, and an alarm now would be held for most of a second
        return min(severity, CAUTION)
    gap = max(float(abs(from_body(np.array(complex(*entity.position[:2])), around.body))), 0.1)
    reached = around.speed > 2 * CREEPING and gap < around.speed * settings.imminent_time
    if entity.mechanism != "control":
        return severity if reached else min(severity, CAUTION)
    if entity.light != "red":
        return min(severity, CAUTION)
    needed = max(around.speed, 0) ** 2 / (2 * gap)
    is_stopping = -around.acceleration > needed / 2
    return IMMINENT if (reached or needed > ROUTINE_BRAKING) and not is_stopping else CAUTION


def follow(
    before: Sequence[Sighting],
    graph: SceneGraph,
    tracks: dict[int, str],
    around: Surroundings | None,
    settings: FusionSettings,
) -> list[Sighting]:
    """The sightings after one more frame. `tracks` are its entities' matches in `around`."""
    hold = settings.severity_hold
    before = [sighting for sighting in before if graph.stamp - sighting.stamp <= 2 * COASTING]
    earlier = _successors(before, graph, tracks, around)
    sightings = []
    for entity in graph.entities:
        past = earlier.get(entity.id)
        if past is None and not entity.relevant:
            continue
        if past:
            entity = replace(entity, side=entity.side or past.entity.side, light=entity.light or past.entity.light)
        track = tracks.get(entity.id)
        severity = _severity(entity, track, around, settings)
        held = (past.held if past else Held()).after(graph.stamp, severity, entity.mechanism or "", hold)
        sightings.append(Sighting(past.key if past else next(_keys), graph.stamp, entity, track, held))
    found = {sighting.key for sighting in sightings}
    for lost in (sighting for sighting in before if sighting.key not in found):
        left, top, right, bottom = _expected_box(lost, around, graph.camera, graph.stamp)
        is_in_view = left < right and top < bottom
        if is_in_view and graph.stamp - lost.stamp <= COASTING:
            sightings.append(replace(lost, held=lost.held.after(graph.stamp, IRRELEVANT, "", hold)))
    return [sighting for sighting in sightings if sighting.held.severity != IRRELEVANT]
