"""Disparity, a depth image or lidar points to metric inverse depth."""

from typing import Any

from hats_bringup import msg

from hats.messages.inputs.camera_assembler import DepthAssembler
from hats.messages.own_camera import depth_message
from hats.ros import topics
from hats.ros.feed import Feed
from hats.ros.sensor_node import SensorNode
from hats.scene.input_settings import DepthInput


class DisparityNode(SensorNode):
    def __init__(self) -> None:
        super().__init__("disparity")
        self._assembler = DepthAssembler(self.settings(DepthInput), self.health.warn)
        self._depths = self.create_publisher(msg.InverseDepth, topics.DEPTH, 2)
        self.feed_context(self._on_context, "tf_static", "tf", "camera_info")
        self.feed("depth", self._on_depth, 1, watched=True)

    def _on_context(self, feed: Feed, data: bytes) -> None:
        self._assembler.observe(feed.role, feed.type_name, data)

    def _on_depth(self, feed: Feed, message: Any) -> None:
        if self._depths.get_subscription_count():
            depth = self._assembler.depth(feed.type_name, message, feed.topic, self.now())
            self.send(self._depths, depth_message(depth, msg))
