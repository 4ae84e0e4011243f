"""Both branches' results to `/hats/hazards`, which goes on beating when they stop."""

import time
from dataclasses import replace

from hats_bringup import msg
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock

from hats.fusion.fuser import Fuser
from hats.fusion.settings import FusionSettings
from hats.messages.own_camera import graph_from
from hats.messages.own_fields import stamp_of
from hats.messages.own_hazards import hazards_message
from hats.messages.own_tracks import explanation_from, qxg_from
from hats.ros import topics
from hats.ros.node import HatsNode
from hats.ros.replay_clock import ReplayClock
from hats.ros.watchdog import Watchdog
from hats.scene.input_settings import Frames
from hats.scene.tracks import NANOSECONDS, EgoBody

HEARTBEAT = 0.2  # s
CAMERA_DELAY = 0.2  # s from an image to its scene graph, on a CPU


class FusionNode(HatsNode):
    def __init__(self) -> None:
        super().__init__("fusion")
        self._frame = self.settings(Frames).base_frame
        self._fuser = Fuser(self.settings(FusionSettings), self.settings(EgoBody))
        self._replay = ReplayClock()
        for name, delay in (("camera", CAMERA_DELAY), ("tracks", 0.0), ("explanations", 0.0)):
            self.health.inputs[name] = Watchdog(self.timeout, self._replay.now, delay)
        self._stamps: dict[str, int] = {}
        self._sent: tuple[float, tuple] = -HEARTBEAT, ()
        self._hazards = self.create_publisher(msg.Hazards, topics.HAZARDS, 10)
        self.listen(msg.Qxg, topics.QXG, self._on_qxg, 10)
        self.listen(msg.Explanation, topics.EXPLANATIONS, self._on_explanation, 10)
        self.listen(msg.SceneGraph, topics.SCENE_GRAPH, self._on_graph, 2)
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(Clock, topics.CLOCK, self._on_clock, newest)

    def tick(self) -> None:
        if self._situation() != self._sent[1] or time.monotonic() - self._sent[0] > HEARTBEAT:
            self._publish()

    def _on_clock(self, message: Clock) -> None:
        self._replay.observe_clock(message.clock.sec * NANOSECONDS + message.clock.nanosec)

    def _arrived(self, name: str, stamp: int) -> None:
        if stamp != self._stamps.get(name) or self._replay.paused:
            self.health.inputs[name].feed()
        elif name != "explanations":  # a driver that is stuck on one frame is as good as silent
            self.health.warn(f"the stamp of the {name} repeats")
        self._stamps[name] = stamp
        self._replay.observe_data()

    def _on_graph(self, message: msg.SceneGraph) -> None:
        self._fuser.observe_graph(graph_from(message))
        self._arrived("camera", stamp_of(message))
        self._publish()

    def _on_qxg(self, message: msg.Qxg) -> None:
        self._fuser.observe_frame(qxg_from(message))
        if self.health.inputs["tracks"].state == "stale":
            self.health.inputs["explanations"].feed()  # the explainer has had nothing to explain
        self._arrived("tracks", stamp_of(message))
        # A frame's explanation is milliseconds behind it, so they go out as one, unless the explainer is down.
        if self._stamps.get("explanations") == stamp_of(message) or self.health.inputs["explanations"].state != "ok":
            self._publish()

    def _on_explanation(self, message: msg.Explanation) -> None:
        self._fuser.observe_explanation(explanation_from(message))
        self._arrived("explanations", stamp_of(message))
        if stamp_of(message) <= self._stamps.get("tracks", -1):
            self._publish()

    def _situation(self) -> tuple:
        return *(watchdog.state for watchdog in self.health.inputs.values()), self._replay.paused

    def _publish(self) -> None:
        self._sent = time.monotonic(), self._situation()
        camera, tracks, explanations, paused = self._sent[1]
        hazards = self._fuser.hazards(camera, tracks)
        if tracks == "ok" and explanations == "stale":
            hazards = replace(hazards, warnings=(*hazards.warnings, "explainer stale: actions are not explained"))
        self.health.standing = hazards.warnings
        message = hazards_message(hazards, msg, self._frame)
        message.paused = paused
        self.send(self._hazards, message)
