"""Entities and depth to the traffic scene graph: ERES and TSGG."""

from dataclasses import replace

from hats_bringup import msg

from hats.fusion.surroundings import Surroundings
from hats.hazard.analyser import HazardAnalyser, HazardSettings
from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.serialization import decoded
from hats.messages.own_camera import graph_message, inverse_depth_from, panoptic_from
from hats.messages.own_tracks import qxg_from
from hats.ros import topics
from hats.ros.feed import Feed
from hats.ros.network_node import NetworkNode
from hats.ros.watchdog import Watchdog
from hats.scene.input_settings import Frames
from hats.scene.tracks import EgoBody


class SceneGraphNode(NetworkNode):
    def __init__(self) -> None:
        super().__init__("scene_graph")
        self._frame, self._body = self.settings(Frames).base_frame, self.settings(EgoBody)
        settings = self.settings(HazardSettings)
        # The networks are small, and run while the segmenter has the other cores for the next frame.
        self._analyser = HazardAnalyser(replace(settings, threads=settings.threads or 1))
        self.runners = self._analyser.runners
        self._graphs = self.create_publisher(msg.SceneGraph, topics.SCENE_GRAPH, 5)
        # In this order, so that a frame's depth and tracks are taken before the frame.
        self.listen(msg.InverseDepth, topics.DEPTH, self._on_depth, 2)
        self.listen(msg.Qxg, topics.QXG, self._on_qxg, 1)
        self.listen(msg.Panoptic, topics.PANOPTIC, self._on_panoptic, 1, "panoptic")
        self._odometry, self._tracks = EgoMotion(self.settings(Frames), self.health.warn), Watchdog(self.timeout)
        self.feed_context(self._on_context, "tf_static", "tf", "odom")

    def _on_depth(self, message: msg.InverseDepth) -> None:
        self._analyser.observe_depth(inverse_depth_from(message))

    def _on_context(self, feed: Feed, data: bytes) -> None:
        if feed.role == "tf_static" or self._tracks.state != "ok":  # the graph's frames bring the ego's motion
            self._odometry.observe(feed.role, decoded(feed.type_name, data))

    def _on_qxg(self, message: msg.Qxg) -> None:
        self._tracks.feed()
        if message.ages[0] > 0:
            around = Surroundings.of(qxg_from(message), self._body)
            self._analyser.observe_motion(around.stamp, around.speed, around.yaw_rate)

    def _on_panoptic(self, message: msg.Panoptic) -> None:
        if self._graphs.get_subscription_count():
            self.catch_up()
            panoptic = panoptic_from(message)
            if self._tracks.state != "ok" and (motion := self._odometry.motion_at(panoptic.stamp)):
                self._analyser.observe_motion(motion.stamp, motion.speed, motion.yaw_rate)
            graph = self._analyser.analyse(panoptic)
            self.health.facts["depth_source"] = graph.depth_source
            self.send(self._graphs, graph_message(graph, msg, self._frame))
