"""Which tracks call for an alarm. A false one costs the crew's trust, so a collision must outlast each doubt."""

from dataclasses import replace

import numpy as np

from hats.fusion.collision import Future, first_contact
from hats.fusion.placing import CREEPING, WALKING, Flags, Placing
from hats.fusion.settings import FusionSettings
from hats.fusion.surroundings import Surroundings, Values

SETTLED = 0.25  # s of observation before a velocity may raise an alarm
ROUTINE_BRAKING = 3.0  # m/s²: a driver who needs more is in trouble, though it may end well
GENTLE_BRAKING = 1.0  # m/s², which any follower will manage
SLIGHT_SWERVE = 0.3  # m/s² sideways: a graze that this avoids is no alarm yet
DRIFT_PER_NOISE, TURN_PER_NOISE = 4.0, 0.7  # m/s and rad/s that each metre of a tracker's noise can feign
OVERLAP = 0.1  # m/s: the doubt in a prediction
STEP_IN = 1.0  # s: a person who reaches the path within it is stepping in


def _lenient(around: Surroundings, placing: Placing, ttcs: Values) -> Surroundings:
    """The vehicles less the offset, drift and turning that noise can feign, and a slight swerve further out."""
    follows = placing.is_behind & (placing.gap > 0)
    weaves = around.are("bicycle")
    may_turn_in = ~follows & ~weaves & (around.ages > 2 * SETTLED) & (abs(around.speed) > CREEPING / 2)
    yaw_rates = _shrunk(around.yaw_rates, TURN_PER_NOISE * around.noise) * may_turn_in
    keeps_lane = ~placing.is_person & (np.abs(placing.angle - 90) > 70) & (np.abs(yaw_rates) < 0.1)
    outwards = 1j * placing.tangents * np.sign(placing.left) * keeps_lane
    drift = placing.inwards.clip(0, DRIFT_PER_NOISE * around.noise)
    gently = np.minimum(around.accelerations, -GENTLE_BRAKING)
    return replace(
        around,
        centres=around.centres + outwards * np.maximum(around.noise, SLIGHT_SWERVE * ttcs.clip(max=2) ** 2 / 2),
        velocities=around.velocities + outwards * drift,
        yaw_rates=0.8 * yaw_rates,
        accelerations=np.where(follows, gently, around.accelerations),
    )


def _shrunk(values: Values, by: float) -> Values:
    return values - values.clip(-by, by)


def collisions(
    around: Surroundings, placing: Placing, distances: Values, straightest: float, settings: FusionSettings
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
            (_lenient(around, placing, ttcs), Future(straightest, 0.0, OVERLAP)),
        ):
            rows = rows[np.isfinite(first_contact(scene, rows, future, settings.imminent_time + 1.0))]
    certain = np.zeros(len(distances), bool)
    certain[rows] = True
    ttcs[placing.only_lines_a_turn & ~certain] = np.inf
    return ttcs, certain


def stepping_in(around: Surroundings, placing: Placing, settings: FusionSettings) -> Flags:
    """People who are in the path or a step from it, just ahead of the moving ego, and will not be well clear of it."""
    speed = abs(around.speed)
    arrival = placing.gap / max(speed, CREEPING)
    beyond = np.abs(np.abs(placing.left) - placing.inwards * arrival) - placing.across
    near = placing.is_ahead & (placing.gap > 0) & (arrival < settings.imminent_time + 0.5)
    is_purposeful = placing.inwards > np.clip(np.abs(placing.forwards), WALKING, 0.8)  # and not a wander along the road
    walks_in = is_purposeful & placing.enters_within(STEP_IN) & (around.ages >= SETTLED)
    return placing.is_person & near & walks_in & (beyond < 1.5) & (speed > 2 * CREEPING)
