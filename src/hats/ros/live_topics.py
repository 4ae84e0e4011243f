"""Which topics of a running system to read. This module imports no ROS."""

import re
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from typing import Any

from hats.messages.inputs.topics import CAMERA_INFO, IMAGE, MARKERS, STANDARD, TYPES, candidates, choose_topics
from hats.scene.input_settings import BagTopics

INPUT_TYPES = frozenset(kind for kinds in TYPES.values() for kind in kinds)
_NAMED_ROLES = tuple(field.name.removesuffix("_topic") for field in fields(BagTopics))
_SHORTEST_DISCOVERY = 4.0  # s; a peer may show only at its next announcement, and Fast DDS makes one every 3 s
_QUIET, _LONGEST_DISCOVERY = 2.0, 15.0  # s
_LOOKS_ELSEWHERE = "back|rear|side|cabin"
_HOLDS_BOXES = "track|annot|object|box"


def published_inputs(node: Any) -> dict[str, str]:
    """The type of each topic that somebody publishes and that could be an input."""
    found = {}
    for topic, kinds in node.get_topic_names_and_types():
        if not topic.startswith("/hats/") and (fitting := INPUT_TYPES.intersection(kinds)):
            for publisher in node.get_publishers_info_by_topic(topic):
                if publisher.topic_type in fitting:
                    found[topic] = publisher.topic_type
    return found


def await_discovery(node: Any, spin: Callable[[float], object]) -> None:
    """Returns once every peer has had its turn to announce itself, and the graph has stopped growing."""
    began = grew = time.monotonic()
    known = 0
    while time.monotonic() < min(max(began + _SHORTEST_DISCOVERY, grew + _QUIET), began + _LONGEST_DISCOVERY):
        spin(0.1)
        if (size := len(node.get_node_names()) + len(node.get_topic_names_and_types())) > known:
            known, grew = size, time.monotonic()


def _is_a_safe_guess(topic: str, kind: str) -> bool:
    """A bag can be looked into. Here, the rear camera or a planner's markers may just have started first."""
    if kind == MARKERS:
        return bool(re.search(_HOLDS_BOXES, topic.lower()))
    return kind not in (*TYPES["image"], CAMERA_INFO) or not re.search(_LOOKS_ELSEWHERE, topic.lower())


class LiveTopics:
    def __init__(self, named: BagTopics) -> None:
        asked = {role: getattr(named, f"{role}_topic").strip() for role in _NAMED_ROLES}
        self.left_out: Collection[str] = {role for role, topic in asked.items() if topic.lower() == "none"}
        self._named = {
            role: "/" + topic.lstrip("/") for role, topic in asked.items() if topic and role not in self.left_out
        }
        self._seen: dict[str, str] | None = None
        self._chosen: dict[str, str] = {}

    def choose(self, published: Mapping[str, str]) -> dict[str, str]:
        """A topic for each role, published or not.

        A topic whose publisher has gone stays chosen: a dead sensor is a fault, and no reason to take the next best.
        Only when every topic has gone, as between two bags, does the choice start afresh.
        """
        before = self._seen or {}
        seen = (before if not published or before.keys() & published.keys() else {}) | dict(published)
        if seen != self._seen:
            self._seen, self._chosen = seen, self._choice(seen)
        return self._chosen

    def _choice(self, seen: dict[str, str]) -> dict[str, str]:
        image = self._named.get("image")
        types = {
            topic: kind
            for topic, kind in seen.items()
            if _is_a_safe_guess(topic, kind) or (image and kind == CAMERA_INFO)
        }
        if image or not candidates("image", types, "", {}, {}):  # calibration and depth are chosen beside an image
            types[image or STANDARD["image"]] = IMAGE
        chosen = choose_topics(types, BagTopics(image_topic=image or "")) | self._named
        return {role: topic for role, topic in chosen.items() if role not in self.left_out}
