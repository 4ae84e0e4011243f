"""Where the vehicle and its sensors are, from odometry, TF or both."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from hats.messages.inputs.serialization import frame_of, stamp_of
from hats.scene.errors import InputError
from hats.scene.input_settings import Frames
from hats.scene.motion import Motion
from hats.scene.poses import Pose, about_z, inverse, pose_from, quaternion_of, yaw_of
from hats.scene.tracks import NANOSECONDS
from hats.scene.transforms import LONGEST_GAP, LONGEST_REACH, TransformBuffer

_SPAN = 3 * NANOSECONDS // 10  # over which motion is measured from poses


def pose_values(position: Any, rotation: Any) -> tuple[float, ...]:
    return position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w


class EgoMotion:
    def __init__(self, frames: Frames, warn: Callable[[str], None]) -> None:
        self.transforms = TransformBuffer()
        self.base = frames.base_frame.lstrip("/")
        self._world = frames.world_frame.lstrip("/")
        self._warn = warn
        self._odometry_frame, self._odometry_child = "", self.base
        self._reckoned: tuple[int, float, float, float] | None = (0, 0.0, 0.0, 0.0)  # stamp, x, y, yaw
        self._twists: deque[Motion] = deque(maxlen=200)

    def observe(self, role: str, message: Any) -> None:
        """A sound transform is kept even if another in its message is not."""
        if role == "odom":
            self._observe_odometry(message)
            return
        for each in message.transforms:
            value = pose_values(each.transform.translation, each.transform.rotation)
            child = each.child_frame_id.lstrip("/")
            try:
                self.transforms.add(frame_of(each.header), child, stamp_of(each.header), value, role == "tf_static")
            except InputError as error:
                self._warn(f"the transform to {child} is left out, as {error}")

    def _observe_odometry(self, message: Any) -> None:
        stamp = stamp_of(message.header)
        value = pose_values(message.pose.pose.position, message.pose.pose.orientation)
        twist = message.twist.twist
        if twist.linear.x and math.isfinite(twist.linear.x + twist.angular.z):  # many sources leave it at zero
            self._twists.append(Motion(stamp, twist.linear.x, twist.angular.z))
        if any(value[:6]):
            self._reckoned = None
        elif self._reckoned:
            value = self._reckon(self._reckoned, stamp, twist)
        self._odometry_frame = frame_of(message.header) or "odom"
        self._odometry_child = message.child_frame_id.lstrip("/") or self.base
        try:
            if self._odometry_child != self.base:
                if (mounting := self.transforms.mounting(self.base, self._odometry_child)) is None:
                    self._warn(f"no transform ties odometry's {self._odometry_child} to {self.base}; they count as one")
                else:
                    pose = pose_from(value[:3], value[3:]) @ inverse(mounting)
                    value = (*pose[:3, 3].tolist(), *quaternion_of(pose))
            self.transforms.add(self._odometry_frame, self.base, stamp, value, standby=True)
        except InputError as error:
            self._warn(f"odometry is left out, as {error}")

    def _reckon(self, before: tuple[int, float, float, float], stamp: int, twist: Any) -> tuple[float, ...]:
        """The pose from speed and yaw rate, for as long as the source has never filled one in."""
        then, x, y, yaw = before
        seconds = (stamp - then) / NANOSECONDS if then and 0 < stamp - then <= LONGEST_GAP else 0.0
        step, turn = twist.linear.x * seconds, twist.angular.z * seconds
        if math.isfinite(step + turn):
            x, y, yaw = x + step * math.cos(yaw + turn / 2), y + step * math.sin(yaw + turn / 2), yaw + turn
        self._reckoned = stamp, x, y, yaw
        return x, y, 0.0, *about_z(yaw)

    def mounting(self, frame: str) -> Pose | None:
        """A frame's pose on the vehicle, or None if it is not known to be on it."""
        mounting = self.transforms.mounting(self.base, frame)
        return np.eye(4) if mounting is None and frame == self._odometry_child else mounting

    def world(self) -> str:
        """The fixed frame for whatever comes in the vehicle's own. `odom` is preferred, since `map` may jump."""
        above = self.transforms.ancestors(self.base)
        return self._world or self._odometry_frame or ("odom" if "odom" in above or not above else above[-1])

    def locate(self, frame: str, stamp: int, reach: int) -> tuple[Pose, Pose] | None:
        """The poses of a frame and of the vehicle in a fixed frame, or None if they are not known at that time."""
        mounting = self.mounting(frame)
        world = self.world() if mounting is not None or self._world else frame
        base = self.transforms.lookup(world, self.base, stamp, reach)
        if base is None:
            return None
        pose = self.transforms.lookup(world, frame, stamp, reach) if mounting is None else base @ mounting
        return None if pose is None else (pose, base)

    def motion_at(self, stamp: int) -> Motion | None:
        """Speed and yaw rate: odometry's own where it states them, and otherwise from the poses."""
        twist = min(self._twists, key=lambda each: abs(each.stamp - stamp), default=None)
        if twist and abs(twist.stamp - stamp) <= LONGEST_REACH:
            return Motion(stamp, twist.speed, twist.yaw_rate)
        before, now = (
            self.transforms.lookup(self.world(), self.base, at, LONGEST_REACH) for at in (stamp - _SPAN, stamp)
        )
        if before is None or now is None:
            return None
        step = inverse(before) @ now
        return Motion(stamp, float(step[0, 3]) * NANOSECONDS / _SPAN, yaw_of(step) * NANOSECONDS / _SPAN)

    def newest_stamp(self) -> int | None:
        return self.transforms.newest_stamp(self.world(), self.base)

    def why_not_located(self, frame: str, stamp: int) -> str:
        newest = self.newest_stamp()
        if newest is None:
            return f"there is no odometry, and no transform from a fixed frame to {self.base}"
        if self.mounting(frame) is None and self.transforms.newest_stamp(frame, self.base) is None:
            return f"no transform joins their frame {frame!r} to {self.base}"
        if abs(newest - stamp) > 60 * NANOSECONDS:
            return "their stamps are more than a minute from those of odometry and TF: the clocks differ"
        return "odometry and TF do not cover their time"
