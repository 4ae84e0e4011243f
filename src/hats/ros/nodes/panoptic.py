"""The camera's newest image to its entities. No other node reads the full-size image."""

from typing import Any

from hats_bringup import msg

from hats.messages.inputs.camera_assembler import CameraAssembler
from hats.messages.own_camera import panoptic_message
from hats.panoptic.ground_truth import from_instance_ids
from hats.panoptic.segmenter import Segmenter, SegmenterSettings
from hats.ros import topics
from hats.ros.feed import Feed
from hats.ros.network_node import NetworkNode
from hats.ros.pairs import Pairs
from hats.ros.settings import NodeSettings
from hats.scene.input_settings import CameraInput


class PanopticNode(NetworkNode):
    def __init__(self) -> None:
        super().__init__("panoptic")
        masks = self.settings(NodeSettings).masks
        self._needs_masks = masks == "ground-truth"
        self._assembler = CameraAssembler(self.settings(CameraInput), self.health.warn)
        self._segmenter = Segmenter(self.settings(SegmenterSettings), lazy=self._needs_masks)
        self.runners = () if self._needs_masks else (self._segmenter.runner,)
        self._panoptics = self.create_publisher(msg.Panoptic, topics.PANOPTIC, 1)
        self._pairs = Pairs(self._segment, kept=4)
        self.feed_context(self._on_context, "tf_static", "tf", "camera_info")
        self._masks = None if masks == "segmenter" else self.feed("masks", self._on_masks, 2, watched=self._needs_masks)
        self._images = self.feed("image", self._on_image, 1, watched=True)  # a queue of one: old frames are dropped

    def _on_context(self, feed: Feed, data: bytes) -> None:
        self._assembler.observe(feed.role, feed.type_name, data)

    def _on_masks(self, _feed: Feed, masks: Any) -> None:
        self._pairs.add(1, masks)

    def _on_image(self, _feed: Feed, image: Any) -> None:
        if self._needs_masks or (self._masks and self._masks.topic):
            self._pairs.add(0, image)
        else:
            self._segment(image)

    def _segment(self, image: Any, masks: Any = None) -> None:
        if not self._panoptics.get_subscription_count():
            return
        picture = self._assembler.picture(self._images.type_name, image, self._images.topic, self.now())
        known = None
        if masks and self._masks:
            known = from_instance_ids(picture, self._assembler.instance_ids(self._masks.type_name, masks))
        panoptic = self._segmenter.segment(picture, known)
        self.health.state("calibration", "CameraInfo and TF" if picture.camera.calibrated else "partly from parameters")
        if panoptic.condition != "ok":
            self.health.error(f"camera {panoptic.condition}")
        self.send(self._panoptics, panoptic_message(panoptic, msg))
