"""One actor followed through time: its action, its path and what is around that path."""

import math

from hats.explain.actions import ActionExtractor, parse_action
from hats.explain.settings import ExplainerSettings
from hats.explain.surroundings import Neighbour, neighbours
from hats.qxg.frame import QxgFrame
from hats.scene.ego_path import STRAIGHT, curvature_of
from hats.scene.tracks import NANOSECONDS, YAW

STEERS, BENDS = 1.5, 15.0  # m of travel over which curvature is averaged: for the wheel, and for the road
LASTS, STEADY = 0.5, 0.7  # the share of a curvature that the road ahead has, and of the rest if it is steady
COASTS = 0.6  # s for which a watched road user outlives the tracker's losing it
JUNCTION = 0.08  # 1/m: so tight a turn is finished as it was begun


class Viewpoint:
    frame: QxgFrame  # the newest that it has seen
    row: int  # the actor's, in that frame

    def __init__(self, actor: str, settings: ExplainerSettings) -> None:
        self.actor = actor
        self.stamp = 0
        self.dt = self.speed = self.yaw_rate = 0.0
        self.motion_is_known = False
        self.action, self.steering = "cruise", "straight"
        self.around: dict[str, Neighbour] = {}
        self._settings = settings
        self._unseen: dict[str, float] = {}  # for how many seconds
        self._actions = ActionExtractor(settings)
        self._wheel = self._road = 0.0
        self._course: tuple[float, float] | None = None  # heading and curvature

    def update(self, frame: QxgFrame, row: int, given: str | None = None, watched: tuple[str, ...] = ()) -> None:
        """`given` is an action from outside. The `watched` road users are measured wherever they are."""
        tracks = frame.tracks
        self.dt = (tracks.stamp - self.stamp) / NANOSECONDS if self._course else 0.0
        self.frame, self.row, self.stamp = frame, row, tracks.stamp
        (vx, vy), heading = frame.velocities[row].tolist(), float(tracks.boxes[row, YAW])
        self.speed, self.yaw_rate = math.hypot(vx, vy), float(frame.yaw_rates[row])
        self.motion_is_known = bool(frame.ages[row] > 0)
        if self.motion_is_known:
            acceleration, noise = float(frame.accelerations[row]), frame.noise if row else 0.0
            self.action, self.steering = self._actions.update(self.dt, self.speed, acceleration, self.yaw_rate, noise)
        if given:
            action, steering = parse_action(given)
            self.action, self.steering = action or self.action, steering or self.steering
            self.motion_is_known = self.motion_is_known or action is not None
        if self.action != "stop" and vx * math.cos(heading) + vy * math.sin(heading) < -self._settings.stop_speed:
            heading += math.pi  # reversing, or a box that points backwards

        # Averaging over distance, not time, leaves the wheel turned while the actor waits in the middle of a turn.
        travelled, curvature = self.speed * self.dt, curvature_of(self.speed, self.yaw_rate)
        self._wheel -= math.expm1(-travelled / STEERS) * (curvature - self._wheel)
        self._road -= math.expm1(-travelled / BENDS) * (curvature - self._road)
        steady = min(max(self._road / self._wheel, 0.0), 1.0) if self._wheel else 0.0
        expected = self._wheel * (LASTS + (1 - LASTS) * max(STEADY * steady, min(abs(self._wheel) / JUNCTION, 1.0)))

        self._course = heading, expected if abs(expected) > STRAIGHT else STRAIGHT
        before, self.around = self.around, self._measure(watched)
        self._unseen = {n: self._unseen.get(n, 0.0) + self.dt for n in watched if n in before and n not in self.around}
        for name, unseen in self._unseen.items():
            if unseen < COASTS:
                self.around[name] = before[name].after(self.dt)

    def neighbour(self, name: str) -> Neighbour:
        """Any road user of the frame, however far from the path."""
        return self.around.get(name) or self._measure((name,))[name]

    def _measure(self, also: tuple[str, ...]) -> dict[str, Neighbour]:
        assert self._course is not None
        ids = self.frame.tracks.ids
        rows = [ids.index(name) for name in also if name in ids]
        return {other.id: other for other in neighbours(self.frame, self.row, *self._course, rows)}
