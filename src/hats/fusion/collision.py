"""When the ego vehicle's body would first touch each box, if everyone carried on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.fusion.surroundings import Points, Surroundings, Values
from hats.scene.ego_path import LONGEST_TURN, TIGHTEST, EgoPath

STEP = 0.05  # s: a cone and a car that meet at 80 m/s still overlap in one step


@dataclass(frozen=True)
class Future:
    """One guess at the next seconds."""

    curvature: float  # of the ego's path, in 1/m
    acceleration: float = 0.0  # the ego's, in m/s²
    overlap: float = 0.0  # how deep the boxes must overlap, in metres, for each second ahead


def _travelled(speeds: Values, accelerations: Values, times: Values) -> Values:
    """Braking ends at a standstill."""
    moving = np.minimum(times, speeds / np.maximum(-accelerations, 1e-9))
    return moving * (speeds + accelerations * moving / 2)


def _extent(halves: tuple[Values | float, Values | float], turn: Points) -> Points:
    """Half the length and width, as x + iy, of the upright rectangle around a turned one."""
    cos, sin = np.abs(turn.real), np.abs(turn.imag)
    return halves[0] * cos + halves[1] * sin + 1j * (halves[0] * sin + halves[1] * cos)


def first_contact(around: Surroundings, rows: NDArray[np.intp], future: Future, horizon: float) -> Values:
    """Seconds until each of these rows is touched, or infinity. What is touching now and is not closing never is."""
    times = np.arange(0, horizon + STEP / 2, STEP)
    body, path = around.body, EgoPath(future.curvature)
    along = np.sign(around.speed) * _travelled(np.array(abs(around.speed)), np.array(future.acceleration), times)
    ego_turns = np.exp(1j * path.headings(along))
    ego_centres = path.points(along) @ np.array([1, 1j]) + body.ego_offset * ego_turns

    velocities = around.velocities[rows, None]
    speeds = np.abs(velocities)
    travelled = _travelled(speeds, np.minimum(around.accelerations[rows, None], 0), times)
    steers = ~around.are("pedestrian")[rows, None] & (speeds > 1.5)
    bends = np.clip(steers * around.yaw_rates[rows, None] / speeds.clip(1.5), -TIGHTEST, TIGHTEST)
    arcs = np.minimum(travelled, LONGEST_TURN / np.abs(bends).clip(1e-9))
    turned = np.exp(1j * arcs * bends)
    moves = arcs * np.sinc(arcs * bends / (2 * np.pi)) * np.sqrt(turned) + (travelled - arcs) * turned
    centres = around.centres[rows, None] + moves * velocities / speeds.clip(1e-9)
    turns = np.exp(1j * around.yaws[rows, None]) * turned

    # Two rectangles overlap by the least of their overlaps along the four directions of their sides.
    own, theirs = (body.ego_length / 2, body.ego_width / 2), (around.sizes[rows, :1] / 2, around.sizes[rows, 1:2] / 2)
    depths = np.full(centres.shape, np.inf)
    for halves, axes, other in ((own, ego_turns, theirs), (theirs, turns, own)):
        apart, reach = (centres - ego_centres) / axes, _extent(other, turns / ego_turns)
        depths = np.minimum(depths, halves[0] + reach.real - np.abs(apart.real))
        depths = np.minimum(depths, halves[1] + reach.imag - np.abs(apart.imag))
    # Trackers' boxes can overlap the ego's when nothing touches, so only a deepening overlap counts.
    excess = depths - np.maximum(depths[:, :1] + 0.05, 0) - future.overlap * times
    step = (excess > 0).argmax(axis=1)
    before, after = (excess[np.arange(len(rows)), index] for index in (step - 1, step))
    return np.where(after > 0, times[step] - STEP * after / np.maximum(after - before, 1e-9), np.inf)
