"""Each track's mechanism, side and severity, from motion alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hats.fusion.collision import Future, first_contact
from hats.fusion.settings import FusionSettings
from hats.fusion.surroundings import Surroundings, Values, as_xy
from hats.scene.classes import SEVERITIES

Flags = NDArray[np.bool_]

IRRELEVANT = -1
LOW, INFO, CAUTION, IMMINENT = range(len(SEVERITIES))

CREEPING = 1.0  # m/s: a slower ego or vehicle counts as standing
WALKING = 0.5  # m/s towards the path
SETTLED = 0.25  # s of observation before a velocity may raise an alarm
ROUTINE_BRAKING = 3.0  # m/s²: a driver who needs more is in trouble, though it may end well
GENTLE_BRAKING = 1.0  # m/s²
DRIFT_PER_NOISE, TURN_PER_NOISE = 4.0, 0.7  # m/s and rad/s that each metre of a tracker's noise can feign
OVERLAP = 0.1  # m/s: the doubt in a prediction
STEP_IN = 1.0  # s: a person who reaches the path within it is stepping in
IN_LANE = 0.4  # m of clearance from the ego's sides


@dataclass(frozen=True)
class Assessment:
    """Rows follow the surroundings'. An irrelevant track still has the mechanism and side that it would have."""

    severities: NDArray[np.int64]  # into SEVERITIES, or IRRELEVANT
    mechanisms: NDArray[np.str_]
    sides: NDArray[np.str_]
    distances: Values
    closing_speeds: Values  # NaN where unknown
    ttcs: Values  # infinite without a collision course


class _Placing:
    """The tracks in the coordinates of the ego's path."""

    def __init__(self, around: Surroundings) -> None:
        body, path = around.body, around.path
        along, self.left = path.coordinates(as_xy(around.centres))
        tangents = self.tangents = np.exp(1j * path.headings(along))
        facing, velocities = np.exp(1j * around.yaws) / tangents, around.velocities / tangents
        cos, sin = np.abs(facing.real), np.abs(facing.imag)
        length, width = around.sizes[:, 0], around.sizes[:, 1]
        self.across = (length * sin + width * cos + body.ego_width) / 2
        self.clearance = np.abs(self.left) - self.across
        self.is_behind = along < body.ego_offset
        self.gap = np.abs(along - body.ego_offset) - (length * cos + width * sin + body.ego_length) / 2
        self.is_ahead = self.is_behind if around.speed < -CREEPING / 2 else ~self.is_behind  # the way that it drives
        self.forwards, self.inwards = velocities.real, -np.sign(self.left) * velocities.imag
        self.moves = np.abs(velocities) > CREEPING
        self.angle = np.degrees(np.abs(np.angle(np.where(self.moves, velocities, facing))))
        self.is_person = around.are("pedestrian")
        self.is_two_wheeler = around.are("bicycle", "motorcycle")
        is_thing = around.are("barrier", "traffic_cone", "other") | (self.is_two_wheeler & (self.clearance > 0))
        above = np.abs(around.levels - body.ego_height / 2) - around.sizes[:, 2] / 2
        self.is_on_another_level = above > 3.0 + 0.12 * np.abs(around.centres)  # a bridge, and not a steep road
        self.is_fixture = is_thing & ~self.moves

    def enters_within(self, seconds: float) -> Flags:
        return (self.clearance < 0) | ((self.inwards > WALKING) & (self.clearance < self.inwards * seconds))


def _lenient(around: Surroundings, placing: _Placing) -> Surroundings:
    """The vehicles less the offset, drift and turning that noise can feign. Followers brake, and go straight."""
    follows = placing.is_behind & (placing.gap > 0)
    yaw_rates = _shrunk(around.yaw_rates, TURN_PER_NOISE * around.noise) * ~follows
    keeps_lane = ~placing.is_person & (np.abs(placing.angle - 90) > 70) & (np.abs(yaw_rates) < 0.1)
    outwards = 1j * placing.tangents * np.sign(placing.left) * keeps_lane
    drift = placing.inwards.clip(0, DRIFT_PER_NOISE * around.noise)
    gently = np.minimum(around.accelerations, -GENTLE_BRAKING)
    return replace(
        around,
        centres=around.centres + outwards * around.noise,
        velocities=around.velocities + outwards * drift,
        yaw_rates=0.8 * yaw_rates,
        accelerations=np.where(follows, gently, around.accelerations),
    )


def _shrunk(values: Values, by: float) -> Values:
    return values - values.clip(-by, by)


def _collisions(
    around: Surroundings, placing: _Placing, distances: Values, straightest: float, settings: FusionSettings
) -> tuple[Values, Flags]:
    """The time to collision if the ego holds its speed and steering, and whether that is beyond doubt and near."""
    horizon = max(settings.caution_time, settings.imminent_time)
    speeds = np.abs(around.velocities)
    # People walk right up to a car that stands.
    forceful = (abs(around.speed) > CREEPING / 2) | ((speeds > 2 * CREEPING) & ~around.are("pedestrian"))
    rows = np.flatnonzero((distances < (abs(around.speed) + speeds) * horizon) & forceful)
    curvature = around.path.curvature
    ttcs = np.full(len(distances), np.inf)
    ttcs[rows] = first_contact(around, rows, Future(curvature), horizon)
    settled = around.ages >= np.where(distances < 20, SETTLED, 3 * SETTLED)
    rows = np.flatnonzero((ttcs <= settings.imminent_time) & settled)
    acceleration = min(max(around.acceleration, -ROUTINE_BRAKING), ROUTINE_BRAKING)
    if len(rows):
        for scene, future in (
            (around, Future(curvature, acceleration, OVERLAP)),
            (_lenient(around, placing), Future(straightest, 0.0, OVERLAP)),
        ):
            rows = rows[np.isfinite(first_contact(scene, rows, future, settings.imminent_time + 1.0))]
    certain = np.zeros(len(distances), bool)
    certain[rows] = True
    return ttcs, certain


def _steps_in(around: Surroundings, placing: _Placing, settings: FusionSettings) -> Flags:
    """People who are in the path or a step from it, just ahead of the moving ego, and will not be well clear of it."""
    speed = abs(around.speed)
    arrival = placing.gap / max(speed, CREEPING)
    beyond = np.abs(np.abs(placing.left) - placing.inwards * arrival) - placing.across
    near = placing.is_ahead & (placing.gap > 0) & (arrival < settings.imminent_time + 0.5)
    walks_in = (placing.inwards > WALKING) & placing.enters_within(STEP_IN) & (around.ages >= SETTLED)
    return placing.is_person & near & walks_in & (beyond < 1.5) & (speed > 2 * CREEPING)


def _first_that_holds(rules: Sequence[tuple[Flags, object]], otherwise: object) -> NDArray:
    return np.select([holds for holds, _ in rules], [np.array(value) for _, value in rules], np.array(otherwise))


def _mechanisms(around: Surroundings, placing: _Placing, conflicts: Flags) -> NDArray[np.str_]:
    turning = (abs(around.yaw_rate) > 0.2) | (placing.moves & (np.abs(around.yaw_rates) > 0.2))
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


def _severities(around: Surroundings, placing: _Placing, imminent: Flags, collides: Flags) -> NDArray[np.int64]:
    speed, gap, clearance, moves = abs(around.speed), placing.gap, placing.clearance, placing.moves
    drives, person = speed > CREEPING, placing.is_person
    vehicle = ~person & ~placing.is_fixture
    reach = min(8 + 4 * speed, 60.0)  # how far ahead things matter
    ahead = placing.is_ahead & (gap < reach)
    abreast = (ahead & (gap < 25)) | (gap < 0)
    in_path = clearance < 0
    same_way, oncoming = placing.angle < 35, placing.angle > 150
    follows = ~placing.is_ahead & in_path & vehicle & same_way
    closing = placing.forwards - around.speed
    rules = (
        (placing.is_on_another_level, IRRELEVANT),
        (imminent, IMMINENT),
        (collides, CAUTION),
        (ahead & person & placing.enters_within(2.0), CAUTION),
        (ahead & in_path & drives & (gap < 1.0 * speed), CAUTION),
        (ahead & vehicle & moves & drives & ~in_path & placing.enters_within(1.5) & (gap < 2.5 * speed), CAUTION),
        (abreast & placing.is_two_wheeler & moves & drives & (clearance < 1.5) & (gap < 1.5 * speed), CAUTION),
        (follows & moves & ((gap < 0.5 * placing.forwards) | (gap < 3 * closing)), CAUTION),
        (ahead & in_path, INFO),
        (follows & moves & (gap < 2 * placing.forwards), INFO),
        (ahead & (moves | person) & placing.enters_within(3.0), INFO),
        (abreast & person & (clearance < 2.0), INFO),
        (vehicle & moves & (clearance < 3.0) & ((same_way & (gap < 10)) | (oncoming & abreast)), INFO),
        (abreast & (clearance < 1.5), LOW),
    )
    return _first_that_holds(rules, IRRELEVANT)


def assess(around: Surroundings, straightest: float, settings: FusionSettings) -> Assessment:
    """`straightest` is the least curvature that the ego's path may turn out to have."""
    placing, gaps = _Placing(around), around.gaps()
    distances = np.abs(gaps)
    ttcs, certain = _collisions(around, placing, distances, straightest, settings)
    steps_in = _steps_in(around, placing, settings)
    collides = ttcs <= settings.caution_time
    directions = np.exp(1j * np.angle(np.where(distances > 0, gaps, around.centres - around.body.ego_offset)))
    closing_speeds = ((around.speed - around.velocities) / directions).real
    in_lane = (placing.clearance < IN_LANE) & ((placing.gap > 0) | (placing.clearance < -IN_LANE))
    return Assessment(
        severities=_severities(around, placing, certain | steps_in, collides),
        mechanisms=_mechanisms(around, placing, collides | steps_in),
        sides=np.select([in_lane & placing.is_behind, in_lane, placing.left > 0], ["rear", "front", "left"], "right"),
        distances=distances,
        closing_speeds=np.where(around.ages > 0, closing_speeds, math.nan),
        ttcs=np.where(around.ages > 0, ttcs, math.inf),
    )
