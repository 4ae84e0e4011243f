"""Tracked boxes and ego motion to the qualitative explainable graph, a frame at a time."""

from hats_bringup import msg

from hats.messages.inputs.tracks_assembler import TracksAssembler
from hats.messages.own_tracks import qxg_message
from hats.qxg.builder import QxgBuilder
from hats.qxg.settings import QxgSettings
from hats.ros import topics
from hats.ros.feed import Feed
from hats.ros.sensor_node import SensorNode
from hats.ros.watchdog import Watchdog
from hats.scene.input_settings import TracksInput

LONGEST_GUESS = 0.55  # s without a new pose, after which the ego's place is no longer extrapolated


class QxgNode(SensorNode):
    def __init__(self) -> None:
        super().__init__("qxg")
        self._assembler = TracksAssembler(self.settings(TracksInput), self.health.warn)
        self._builder = QxgBuilder(self.settings(QxgSettings))
        self._frames = self.create_publisher(msg.Qxg, topics.QXG, 50)
        self._posed_at: int | None = None
        self._odometry, self._fresh_pose = self.watch("odometry"), Watchdog(LONGEST_GUESS)
        self.feed_context(self._on_message, "tf_static", "tf", "odom")
        self.feed("tracks", self._on_message, 20, raw=True, watched=True)

    def _on_message(self, feed: Feed, data: bytes) -> None:
        completed = self._assembler.observe(feed.role, feed.type_name, data, self.now())
        if feed.role != "tracks" and (newest := self._assembler.motion.newest_stamp()) != self._posed_at:
            self._posed_at = newest
            self._odometry.feed()
            self._fresh_pose.feed()
        for tracks in completed:
            if self._posed_at and tracks.stamp > self._posed_at and self._fresh_pose.state == "stale":
                self.health.error("odometry has stopped, so the boxes cannot be placed")
            else:
                self.send(self._frames, qxg_message(self._builder.update(tracks), msg))
