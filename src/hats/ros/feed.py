"""A subscription to somebody else's topic, with the type and QoS that its publishers have."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from hats.ros.node import HatsNode
from hats.scene.errors import InputError


def message_class(type_name: str) -> type:
    package, _, name = type_name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError):
        raise InputError(f"{type_name} is not installed: source the workspace that has {package}") from None


def matching_qos(publishers: Sequence[Any], depth: int, latched: bool = False) -> QoSProfile:
    """A reliable subscriber hears nothing from a best-effort publisher, and a best-effort one loses large messages."""
    offers = [publisher.qos_profile for publisher in publishers]
    reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
    latched = latched and any(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Feed:
    """`callback` gets the feed and a message, which with `raw` is its CDR bytes. `watched` makes silence a fault."""

    def __init__(
        self,
        node: HatsNode,
        role: str,
        callback: Callable[["Feed", Any], None],
        depth: int,
        *,
        raw: bool = False,
        latched: bool = False,
        watched: bool = False,
    ) -> None:
        self.role, self.topic, self.type_name = role, "", ""
        self._node, self._callback, self._depth, self._raw, self._latched = node, callback, depth, raw, latched
        self._guarded = node.guarded(self._named, node.watch(role) if watched else None)
        self._subscription: Any = None
        self._terms: tuple = ()

    def _named(self, message: Any) -> None:
        try:
            self._callback(self, message)
        except InputError as error:
            raise InputError(f"{self.topic}: {error}") from None

    def drain(self) -> None:
        """Handles all that is queued. The executor would take one message a turn, however many have come."""
        for _ in range(self._depth if self._subscription else 0):
            with self._subscription.handle:
                taken = self._subscription.handle.take_message(self._subscription.msg_type, self._raw)
            if taken is None:
                break
            self._guarded(taken[0])

    def follow(self, topic: str, fitting: Sequence[str]) -> None:
        """Subscribes once the topic has a publisher, and again whenever its publishers' terms change."""
        everyone = self._node.get_publishers_info_by_topic(topic)
        if not everyone:
            return
        type_name = next((kind for kind in fitting if any(each.topic_type == kind for each in everyone)), None)
        if type_name is None:
            raise InputError(f"{topic} is a {everyone[0].topic_type}, and should be a {' or '.join(fitting)}")
        qos = matching_qos([each for each in everyone if each.topic_type == type_name], self._depth, self._latched)
        terms = topic, type_name, qos.reliability, qos.durability
        if terms == self._terms:
            return
        kind = message_class(type_name)
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._terms, self.topic, self.type_name = terms, topic, type_name
        self._subscription = self._node.create_subscription(
            kind, topic, lambda message: self._guarded(message), qos, raw=self._raw
        )
        reliability = qos.reliability.name.lower().replace("_", " ")
        self._node.health.state(f"{self.role}_topic", f"{topic} ({type_name.replace('/msg/', '/')}, {reliability})")
