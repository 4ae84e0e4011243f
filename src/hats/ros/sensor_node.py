"""A node that reads other people's topics, and finds them by type unless they are named."""

import time
from collections.abc import Callable
from typing import Any

from hats.messages.inputs.topics import TYPES
from hats.ros.feed import Feed
from hats.ros.live_topics import LiveTopics, published_inputs
from hats.ros.node import HatsNode
from hats.scene.input_settings import BagTopics

SHARE_FOR_DISCOVERY = 0.02  # of the node's time, however many topics the car has
_DEPTHS = {"tf_static": 100, "tf": 100, "odom": 100, "camera_info": 1}


class SensorNode(HatsNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._topics = LiveTopics(self.settings(BagTopics))
        self._context_feeds: list[Feed] = []
        self._sensors: list[Feed] = []
        self._next_look = 0.0

    def feed(self, role: str, callback: Callable[[Feed, Any], None], depth: int, **options: bool) -> Feed:
        """A sensor, each of whose messages meets the newest context."""

        def in_context(feed: Feed, message: Any) -> None:
            self.catch_up()
            callback(feed, message)

        options["watched"] = options.get("watched", False) and role not in self._topics.left_out
        self._sensors.append(Feed(self, role, in_context, depth, **options))
        return self._sensors[-1]

    def feed_context(self, callback: Callable[[Feed, Any], None], *roles: str) -> None:
        """Poses and calibration, as bytes."""
        for role in roles:
            latched = role in ("tf_static", "camera_info")
            self._context_feeds.append(Feed(self, role, callback, _DEPTHS[role], raw=True, latched=latched))

    def catch_up(self) -> None:
        """Odometry comes far more often than a sensor, and would otherwise fall behind in a busy node."""
        for feed in self._context_feeds:
            feed.drain()

    def now(self) -> int:
        """What stands in for a stamp that a sensor has left at zero."""
        return self.get_clock().now().nanoseconds

    def tick(self) -> None:
        if time.monotonic() < self._next_look:
            return
        began = time.thread_time()
        chosen = self._topics.choose(published_inputs(self))
        self._next_look = time.monotonic() + min((time.thread_time() - began) / SHARE_FOR_DISCOVERY, 1.0)
        for feed in self._context_feeds + self._sensors:
            if feed.role in chosen:
                self.guarded(feed.follow)(chosen[feed.role], TYPES[feed.role])
