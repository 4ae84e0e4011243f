"""The message that other people's nodes read. `types` is the module of message classes, `hats_bringup.msg`."""

import math
from typing import Any

import numpy as np

from hats.fusion.hazards import INPUT_STATES, Hazard, Hazards
from hats.messages.own_fields import flat, or_nan, or_none, stamp_of, stamped
from hats.scene.classes import MECHANISMS, SEVERITIES, SIDES
from hats.scene.tracks import NANOSECONDS

NO_HAZARD = -1


def _hazard_message(hazard: Hazard, types: Any) -> Any:
    message = types.Hazard(
        id=int(hazard.id),
        track=hazard.track or "",
        entity=int(hazard.entity or 0),
        parts=flat(hazard.parts, np.uint16),
        label=hazard.label,
        mechanism=MECHANISMS.index(hazard.mechanism),
        side=SIDES.index(hazard.side),
        severity=SEVERITIES.index(hazard.severity),
        priority=float(hazard.priority),
        distance=or_nan(hazard.distance),
        closing_speed=or_nan(hazard.closing_speed),
        ttc=or_nan(hazard.ttc),
        light=hazard.light or "",
        evidence=hazard.evidence,
    )
    message.position.x, message.position.y, message.position.z = map(float, hazard.position or (math.nan,) * 3)
    return message


def _hazard_from(message: Any) -> Hazard:
    position = message.position
    return Hazard(
        id=message.id,
        track=message.track or None,
        entity=message.entity or None,
        parts=tuple(message.parts),
        label=message.label,
        mechanism=MECHANISMS[message.mechanism],
        side=SIDES[message.side],
        severity=SEVERITIES[message.severity],
        priority=message.priority,
        distance=or_none(message.distance),
        closing_speed=or_none(message.closing_speed),
        ttc=or_none(message.ttc),
        position=None if math.isnan(position.x) else (position.x, position.y, position.z),
        light=message.light or None,
        evidence=message.evidence,
    )


def hazards_message(hazards: Hazards, types: Any, frame: str) -> Any:
    message = types.Hazards(
        hazards=[_hazard_message(hazard, types) for hazard in hazards.hazards],
        camera_state=INPUT_STATES.index(hazards.camera_state),
        tracks_state=INPUT_STATES.index(hazards.tracks_state),
        camera_condition=hazards.camera_condition,
        warnings=list(hazards.warnings),
        explanation=hazards.explanation,
        cause_track=hazards.cause_track or "",
        cause_hazard=NO_HAZARD if hazards.cause_hazard is None else int(hazards.cause_hazard),
        has_camera_stamp=hazards.camera_stamp is not None,
    )
    message.camera_stamp.sec, message.camera_stamp.nanosec = divmod(int(hazards.camera_stamp or 0), NANOSECONDS)
    return stamped(message, hazards.stamp, frame)


def hazards_from(message: Any) -> Hazards:
    camera_stamp = message.camera_stamp.sec * NANOSECONDS + message.camera_stamp.nanosec
    return Hazards(
        stamp=stamp_of(message),
        hazards=tuple(map(_hazard_from, message.hazards)),
        camera_state=INPUT_STATES[message.camera_state],
        tracks_state=INPUT_STATES[message.tracks_state],
        camera_condition=message.camera_condition,
        warnings=tuple(message.warnings),
        explanation=message.explanation,
        cause_track=message.cause_track or None,
        cause_hazard=None if message.cause_hazard == NO_HAZARD else message.cause_hazard,
        camera_stamp=camera_stamp if message.has_camera_stamp else None,
    )
