"""The tracks in the coordinates of the ego's path."""

import numpy as np
from numpy.typing import NDArray

from hats.fusion.surroundings import Surroundings, as_xy
from hats.scene.ego_path import EgoPath

Flags = NDArray[np.bool_]

CREEPING = 1.0  # m/s: a slower vehicle counts as standing
WALKING = 0.5  # m/s
AT_REST = 0.3  # m/s
TURNING = 0.2  # rad/s
IN_LANE = 0.4  # m of clearance from the ego's sides
FORESEEN_TURN = 0.6  # rad: few turns go on for longer than this from any one moment


class Placing:
    """Each attribute has a row for each track. `straightest` is the least curvature that the path may have."""

    def __init__(self, around: Surroundings, straightest: float) -> None:
        body, path, places = around.body, around.path, as_xy(around.centres)
        along, self.left = path.coordinates(places)
        headings = path.headings(along)
        self.tangents = np.exp(1j * headings)
        facing, velocities = np.exp(1j * around.yaws) / self.tangents, around.velocities / self.tangents
        speeds = np.abs(velocities)
        self.is_person, self.is_two_wheeler = around.are("pedestrian"), around.are("bicycle", "motorcycle")
        self.moves = speeds > np.where(self.is_person, WALKING, CREEPING)
        self.angle = np.degrees(np.abs(np.angle(np.where(self.moves, velocities, facing))))  # from the path's direction
        self.forwards, self.inwards = velocities.real, -np.sign(self.left) * velocities.imag

        cos, sin = np.abs(facing.real), np.abs(facing.imag)
        length, width = around.sizes[:, 0], around.sizes[:, 1]
        self.gap = np.abs(along - body.ego_offset) - (length * cos + width * sin + body.ego_length) / 2
        self.is_behind = along < body.ego_offset
        self.is_ahead = self.is_behind if around.speed < -CREEPING / 2 else ~self.is_behind  # the way that it drives
        self.across = (length * sin + width * cos + body.ego_width) / 2  # the offset at which it just touches
        self.clearance = np.abs(self.left) - self.across  # negative in the path

        # An arc sweeps over whatever lines a corner. What stands is in the path only if it is so on any likely one.
        other_left = EgoPath(straightest).coordinates(places)[1]
        is_doubtful = (np.abs(other_left) > self.across) | (np.abs(headings) > FORESEEN_TURN)
        self.only_lines_a_turn = (speeds < AT_REST) & (self.clearance < 0) & is_doubtful
        self.left = np.where(self.only_lines_a_turn, other_left, self.left)
        self.clearance[self.only_lines_a_turn] = IN_LANE

        is_thing = around.are("barrier", "traffic_cone", "other") | (self.is_two_wheeler & (self.clearance > 0))
        self.is_fixture = is_thing & ~self.moves
        self.is_parked = ~self.is_person & (speeds < AT_REST) & (around.ages > 0) & (self.clearance > 0)
        above = np.abs(around.levels - body.ego_height / 2) - around.sizes[:, 2] / 2
        self.is_on_another_level = above > 3.0 + 0.12 * np.abs(around.centres)  # a bridge, and not a steep road

    def enters_within(self, seconds: float) -> Flags:
        return (self.clearance < 0) | ((self.inwards > WALKING) & (self.clearance < self.inwards * seconds))
