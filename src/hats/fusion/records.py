"""Hazards as the JSON that `hats hazards` writes."""

from typing import Any

from hats.fusion.hazards import Hazard, Hazards
from hats.fusion.levels import IRRELEVANT, priority_of
from hats.hazard.graph import SceneGraph

FORMAT_VERSION = 1


def _rounded(value: float | None, digits: int = 2) -> float | None:
    return None if value is None else round(value, digits)


def hazard_record(hazard: Hazard) -> dict[str, Any]:
    return {
        "id": hazard.id,
        "track": hazard.track,
        "entity": hazard.entity,
        "class": hazard.label,
        "mechanism": hazard.mechanism,
        "side": hazard.side,
        "severity": hazard.severity,
        "priority": _rounded(hazard.priority, 4),
        "distance": _rounded(hazard.distance),
        "closing_speed": _rounded(hazard.closing_speed),
        "ttc": _rounded(hazard.ttc),
        "position": hazard.position and [_rounded(axis) for axis in hazard.position],
        "light": hazard.light,
        "parts": hazard.parts,
        "evidence": hazard.evidence or None,
    }


def hazards_record(t: float, frame: str | None, hazards: Hazards) -> dict[str, Any]:
    return {
        "t": t,
        "hazards": [hazard_record(hazard) for hazard in hazards.hazards],
        "frame": frame,
        "camera_state": hazards.camera_state,
        "tracks_state": hazards.tracks_state,
        "camera_condition": hazards.camera_condition,
        "warnings": hazards.warnings,
        "explanation": hazards.explanation or None,
        "cause_track": hazards.cause_track,
        "cause_hazard": hazards.cause_hazard,
    }


def frame_record(frame: str, graph: SceneGraph, hazards: Hazards) -> dict[str, Any]:
    """Every entity of a picture, with fusion's verdict on it. `relevance` and `distance` are the camera's own."""
    verdicts = {entity: hazard for hazard in hazards.hazards for entity in hazard.entities}
    entities = []
    for entity in graph.entities:
        hazard = verdicts.get(entity.id)
        entities.append(
            {
                "id": entity.id,
                "class": entity.label,
                "relevance": _rounded(entity.relevance, 4),
                "relevant": hazard is not None,
                "mechanism": hazard and hazard.mechanism,
                "side": hazard and hazard.side,
                "severity": hazard and hazard.severity,
                "priority": _rounded(hazard.priority if hazard else priority_of(IRRELEVANT, entity.priority), 4),
                "distance": _rounded(entity.distance),
                "track": hazard and hazard.track,
            }
        )
    return {"frame": frame, "entities": entities, "camera_condition": graph.condition, "format_version": FORMAT_VERSION}
