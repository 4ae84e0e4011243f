"""Each track's mechanism, side and severity, from motion alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.fusion.imminence import collisions, stepping_in
from hats.fusion.levels import CAUTION, IMMINENT, INFO, IRRELEVANT, LOW
from hats.fusion.placing import CREEPING, IN_LANE, TURNING, WALKING, Flags, Placing
from hats.fusion.settings import FusionSettings
from hats.fusion.surroundings import Surroundings, Values


@dataclass(frozen=True)
class Assessment:
    """Rows follow the surroundings'. An irrelevant track still has the mechanism and side that it would have."""

    severities: NDArray[np.int64]  # into SEVERITIES, or IRRELEVANT
    mechanisms: NDArray[np.str_]
    sides: NDArray[np.str_]
    distances: Values
    closing_speeds: Values  # NaN where unknown
    ttcs: Values  # infinite without a collision course
    parked: Flags  # seen to stand, outside the path


def _first_that_holds(rules: Sequence[tuple[Flags, object]], otherwise: object) -> NDArray:
    return np.select([holds for holds, _ in rules], [np.array(value) for _, value in rules], np.array(otherwise))


def _mechanisms(around: Surroundings, placing: Placing, conflicts: Flags) -> NDArray[np.str_]:
    turning = (abs(around.yaw_rate) > TURNING) | (placing.moves & (np.abs(around.yaw_rates) > TURNING))
    in_lane = placing.clearance < -IN_LANE
    rules = (
        (placing.is_person & (conflicts | placing.enters_within(3.0)), "cross_traffic_conflict"),
        (placing.is_person, "edge_proximity"),
        (placing.is_fixture, "fixed_object_near_edge"),
        (~placing.moves & ~in_lane, "sideswipe"),
        ((placing.angle < 35) & in_lane & (placing.gap > 0), "rear_end"),
        (placing.angle < 35, "sideswipe"),
        ((placing.angle > 150) & ~(turning & conflicts), "head_on"),
        ((np.abs(placing.angle - 90) < 30) & ~turning, "cross_traffic_conflict"),
    )
    return _first_that_holds(rules, "intersection")


def _severities(
    around: Surroundings, placing: Placing, imminent: Flags, collides: Flags, known: Flags
) -> NDArray[np.int64]:
    speed, gap, clearance, moves = abs(around.speed), placing.gap, placing.clearance, placing.moves
    drives, person = speed > CREEPING, placing.is_person
    vehicle = ~person & ~placing.is_fixture
    slack = np.where(known, 1.5, 1.0)  # so that what is on the edge of being relevant does not come and go
    reach = min(12 + 4 * speed, 60.0) * slack  # how far ahead things matter
    ahead = placing.is_ahead & (gap < reach)
    abreast = (ahead & (gap < 30 * slack)) | (gap < 0)
    in_path = clearance < 0
    same_way, oncoming = placing.angle < 35, placing.angle > 150
    follows = ~placing.is_ahead & in_path & vehicle & same_way
    cuts_across = moves & placing.enters_within(2.0) & (placing.inwards > WALKING) & (~in_path | ~same_way)
    closing = placing.forwards - around.speed
    rules = (
        (placing.is_on_another_level, IRRELEVANT),
        (imminent, IMMINENT),
        (collides, CAUTION),
        (ahead & person & placing.enters_within(2.0), CAUTION),
        (ahead & in_path & drives & (gap < 1.0 * speed), CAUTION),
        (ahead & vehicle & drives & cuts_across & (gap < 5 + 2 * speed), CAUTION),
        (abreast & placing.is_two_wheeler & moves & drives & (clearance < 1.5) & (gap < 1.5 * speed), CAUTION),
        (follows & moves & ((gap < 0.5 * placing.forwards) | (gap < 3 * closing)), CAUTION),
        (ahead & in_path, INFO),
        (follows & moves & (gap < 2 * slack * placing.forwards), INFO),
        (ahead & (moves | person) & placing.enters_within(3.0), INFO),
        (abreast & person & (clearance < 2.0), INFO),
        (vehicle & moves & (clearance < 3.0 * slack) & ((same_way & (gap < 10 * slack)) | (oncoming & abreast)), INFO),
        ((ahead | abreast) & (clearance < 2.0 * slack), LOW),
    )
    return _first_that_holds(rules, IRRELEVANT)


def assess(around: Surroundings, straightest: float, known: Flags, settings: FusionSettings) -> Assessment:
    """`straightest` is the least curvature that the ego's path may have. `known` tracks were relevant before."""
    placing, gaps = Placing(around, straightest), around.gaps()
    distances = np.abs(gaps)
    ttcs, certain = collisions(around, placing, distances, straightest, settings)
    steps_in = stepping_in(around, placing, settings)
    collides = ttcs <= settings.caution_time
    directions = np.exp(1j * np.angle(np.where(distances > 0, gaps, around.centres - around.body.ego_offset)))
    closing_speeds = ((around.speed - around.velocities) / directions).real
    in_lane = (placing.clearance < IN_LANE) & ((placing.gap > 0) | (placing.clearance < -IN_LANE))
    return Assessment(
        severities=_severities(around, placing, certain | steps_in, collides, known),
        mechanisms=_mechanisms(around, placing, collides | steps_in),
        sides=np.select([in_lane & placing.is_behind, in_lane, placing.left > 0], ["rear", "front", "left"], "right"),
        distances=distances,
        closing_speeds=np.where(around.ages > 0, closing_speeds, math.nan),
        ttcs=np.where(around.ages > 0, ttcs, math.inf),
        parked=placing.is_parked,
    )
