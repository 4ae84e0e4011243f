"""Keeps a replay from feeding a live car."""

from collections.abc import Collection

from rclpy.node import Node

from hats.messages.inputs.topics import MARKERS, TF
from hats.ros.live_topics import INPUT_TYPES
from hats.scene.errors import InputError

_SENSOR_TYPES = INPUT_TYPES - {MARKERS, TF}


def refuse_live_system(player: Node, own_topics: Collection[str]) -> None:
    """A sensor under another name counts too: running nodes would leave it for the replay's standard topic."""
    for topic, kinds in sorted(player.get_topic_names_and_types(), key=lambda each: each[0] not in own_topics):
        if topic in own_topics or (_SENSOR_TYPES.intersection(kinds) and not topic.startswith("/hats/")):
            for publisher in player.get_publishers_info_by_topic(topic):
                if publisher.node_name != player.get_name():
                    who = "another node" if "UNKNOWN" in publisher.node_name else publisher.node_name
                    raise InputError(
                        f"{who} already publishes {topic}, so this may be a live car. Replay on a ROS_DOMAIN_ID of "
                        "its own or, if it is not a car, pass --force (force:=true to the launch file)"
                    )
