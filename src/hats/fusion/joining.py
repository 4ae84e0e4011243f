"""A hazard from what the camera says, what motion says, or both."""

from collections.abc import Sequence

import numpy as np

from hats.fusion.hazards import Hazard
from hats.fusion.levels import IRRELEVANT, priority_of
from hats.fusion.placing import CREEPING
from hats.fusion.sightings import Sighting
from hats.fusion.surroundings import from_body
from hats.fusion.tracked import Tracked
from hats.knowledge.evidence import evidence_for
from hats.scene.classes import PROMINENT, SEVERITIES
from hats.scene.tracks import EgoBody


def _evidence(mechanism: str, label: str, severity: int) -> str:
    return evidence_for(mechanism, label) if SEVERITIES[severity] in PROMINENT else ""


def tracked_hazard(number: int, name: str, track: Tracked, seen: Sighting | None, entities: Sequence[int]) -> Hazard:
    """The higher severity wins. Only the camera can tell what a standing thing is doing there."""
    held = track.held
    severity = max(held.severity, seen.held.severity if seen else IRRELEVANT)
    camera_knows_better = seen and seen.held.severity > held.severity and not (held.peaks and track.speed > CREEPING)
    if seen and camera_knows_better:
        mechanism, side = seen.held.mechanism, seen.entity.side or track.side
    else:
        mechanism, side = held.mechanism, track.side
    nearness = 10 / (10 + track.distance)
    urgency = nearness if track.ttc is None else max(nearness, 4 / (4 + track.ttc))
    return Hazard(
        id=number,
        track=name,
        entity=entities[0] if entities else None,
        label=track.label,
        mechanism=mechanism,
        side=side,
        severity=SEVERITIES[severity],
        priority=priority_of(severity, urgency),
        distance=track.distance,
        closing_speed=track.closing_speed,
        ttc=track.ttc,
        position=track.position,
        evidence=_evidence(mechanism, track.label, severity),
        parts=tuple(entities[1:]),
    )


def camera_hazard(
    number: int, seen: Sighting, is_in_frame: bool, position: tuple[float, float, float] | None, body: EgoBody
) -> Hazard:
    entity, held = seen.entity, seen.held
    return Hazard(
        id=number,
        track=None,
        entity=entity.id if is_in_frame else None,
        label=entity.label,
        mechanism=held.mechanism,
        side=entity.side or "front",
        severity=SEVERITIES[held.severity],
        priority=priority_of(held.severity, 0.7 * entity.priority),  # on the scale of a track's nearness
        distance=None if position is None else float(abs(from_body(np.array(complex(*position[:2])), body))),
        closing_speed=None,
        ttc=None,
        position=position,
        evidence=_evidence(held.mechanism, entity.label, held.severity),
        light=entity.light,
    )
