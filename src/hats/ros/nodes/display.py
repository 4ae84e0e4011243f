"""Hazards to RViz markers and the overlay. It only draws, and only what somebody is looking at."""

import time
from collections import deque
from typing import Any

from cv_bridge import CvBridge
from geometry_msgs.msg import Point
from hats_bringup import msg
from sensor_msgs.msg import Image
from visualization_msgs import msg as visualization

from hats.fusion.hazards import Hazards
from hats.messages.own_camera import graph_from, panoptic_from
from hats.messages.own_fields import stamp_of, stamped
from hats.messages.own_hazards import hazards_from
from hats.messages.own_markers import MarkerMessages
from hats.messages.own_tracks import qxg_from
from hats.render.markers import markers
from hats.render.overlay import overlay
from hats.ros import topics
from hats.ros.node import HatsNode
from hats.ros.pairs import Pairs
from hats.ros.watchdog import Watchdog
from hats.scene.input_settings import Frames
from hats.scene.tracks import EgoBody

FUSION_TIMEOUT = 0.8  # s; fusion beats at least three times a second, whatever its inputs' rates
NO_DEPTH = "no depth: the camera's distances assume flat ground"


class DisplayNode(HatsNode):
    def __init__(self) -> None:
        super().__init__("display")
        self._body, self._bridge = self.settings(EgoBody), CvBridge()
        self._messages = MarkerMessages(visualization, Point, self.settings(Frames).base_frame)
        self._markers = self.create_publisher(visualization.MarkerArray, topics.MARKERS, 5)
        self._overlays = self.create_publisher(Image, topics.OVERLAY, 1)
        self._frames: deque[msg.Qxg] = deque(maxlen=8)
        self._graph: msg.SceneGraph | None = None
        self._undrawn: tuple[msg.Panoptic, msg.SceneGraph] | None = None
        self._pairs = Pairs(self._on_pair, kept=8)
        self._panoptics: Any = None
        self._stamp, self._warned = 0, 0.0
        self._fusion = self.health.inputs["hazards"] = Watchdog(FUSION_TIMEOUT)
        self.listen(msg.Qxg, topics.QXG, self._frames.append, 2)
        self.listen(msg.SceneGraph, topics.SCENE_GRAPH, self._on_graph, 1)
        self.listen(msg.Hazards, topics.HAZARDS, self._on_hazards, 1, "hazards")

    def tick(self) -> None:
        is_watched = self._overlays.get_subscription_count() > 0
        if is_watched and not self._panoptics:
            self._panoptics = self.listen(msg.Panoptic, topics.PANOPTIC, lambda message: self._pairs.add(0, message), 2)
        elif self._panoptics and not is_watched:
            self.destroy_subscription(self._panoptics)
            self._panoptics = None
        if self._fusion.state != "ok" and time.monotonic() - self._warned > FUSION_TIMEOUT / 2:
            self._warned = time.monotonic()
            warning = f"fusion {self._fusion.state}: no hazards are being reported"
            self._draw_markers(Hazards(self._stamp, (), "absent", "absent", warnings=(warning,)), paused=False)

    def _on_graph(self, message: msg.SceneGraph) -> None:
        self._graph = message
        self._pairs.add(1, message)

    def _on_pair(self, panoptic: msg.Panoptic, graph: msg.SceneGraph) -> None:
        self._undrawn = panoptic, graph

    def _on_hazards(self, message: msg.Hazards) -> None:
        hazards = hazards_from(message)
        self._stamp = hazards.stamp
        self._draw_markers(hazards, message.paused)
        if self._undrawn and stamp_of(self._undrawn[1]) == hazards.camera_stamp:
            (panoptic, graph), self._undrawn = self._undrawn, None
            picture = overlay(panoptic_from(panoptic), graph_from(graph), hazards)
            self._overlays.publish(stamped(self._bridge.cv2_to_imgmsg(picture, "rgb8"), stamp_of(graph)))

    def _draw_markers(self, hazards: Hazards, paused: bool) -> None:
        if not self._markers.get_subscription_count():
            return
        nearest = min(reversed(self._frames), key=lambda frame: abs(stamp_of(frame) - hazards.stamp), default=None)
        frame = qxg_from(nearest) if nearest and hazards.tracks_state == "ok" else None
        graph = graph_from(self._graph) if self._graph and hazards.camera_state == "ok" else None
        warnings = (NO_DEPTH,) if graph and graph.depth_source == "ground_plane" else ()
        drawn = markers(hazards, frame, graph, self._body, paused=paused, warnings=warnings)
        self.send(self._markers, self._messages.message(drawn, hazards.stamp))
