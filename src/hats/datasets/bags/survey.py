"""A look at a bag's first messages, to choose its topics."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hats.datasets.bags.bag import UNREADABLE, Bag
from hats.messages.inputs import topics
from hats.messages.inputs.boxes import solid_markers
from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.images import holds_depth
from hats.messages.inputs.serialization import frame_of
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings

_ENOUGH = 100  # messages of a topic


@dataclass(frozen=True)
class Survey:
    chosen: dict[str, str]  # by role
    others: dict[str, list[str]]  # the topics that would also do, by role
    motion: EgoMotion  # as the bag starts


def first_messages(bag: Bag, topic: str, count: int = _ENOUGH) -> Iterator[tuple[int, Any]]:
    """Those of a topic's first messages that can be read, each with its time of recording."""
    for _, received, data in islice(bag.records([topic]), min(count, bag.channels[topic].count)):
        with suppress(InputError):
            yield received, bag.decode(topic, data)


def survey(bag: Bag, settings: DriveSettings) -> Survey:
    motion = EgoMotion(settings, lambda _: None)
    plain = topics.choose_topics(bag.types)
    for role in ("tf_static", "tf"):
        with suppress(*UNREADABLE):  # said when the messages are read
            for _, message in first_messages(bag, plain[role]) if role in plain else ():
                motion.observe(role, message)

    types, is_depth, looks_ahead = dict(bag.types), {}, {}
    for topic, kind in bag.types.items():
        with suppress(*UNREADABLE):
            if kind == topics.MARKERS and topic != "/" + settings.tracks_topic.lstrip("/"):
                if not any(solid_markers(message) for _, message in first_messages(bag, topic)):
                    del types[topic]  # lanes, a map or a model of the car
            elif kind in topics.TYPES["image"]:
                for _, message in islice(first_messages(bag, topic, 5), 1):
                    may_be_grey = getattr(message, "encoding", "") == "mono16" and not topics.is_named_depth(topic)
                    is_depth[topic] = holds_depth(message) and not may_be_grey
                    if (pose := motion.transforms.mounting(motion.base, frame_of(message.header))) is not None:
                        looks_ahead[topic] = pose[0, 0 if pose[2, 2] > 0.7 else 2]
    chosen = topics.choose_topics(types, settings, is_depth, looks_ahead)
    if types.get(chosen.get("depth", "")) == topics.POINTS and "camera_info" not in chosen and not settings.depth_topic:
        del chosen["depth"]
    others = {
        role: [
            other
            for other in topics.candidates(role, types, chosen.get("image", ""), is_depth, looks_ahead)
            if other != topic
        ]
        for role, topic in chosen.items()
    }
    return Survey(chosen, others, motion)
