"""The ego vehicle's motion, where there is odometry but no tracker."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Motion:
    stamp: int  # nanoseconds
    speed: float  # m/s, forwards
    yaw_rate: float  # rad/s, positive to the left
