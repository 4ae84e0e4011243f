"""Which message types fill which role, and which of a bag's or a live system's topics to take."""

import re
from collections.abc import Mapping

from hats.scene.errors import InputError
from hats.scene.input_settings import BagTopics

DETECTIONS = "vision_msgs/msg/Detection3DArray"
AUTOWARE = "autoware_perception_msgs/msg/TrackedObjects"
AUTOWARE_AUTO = "autoware_auto_perception_msgs/msg/TrackedObjects"
MARKERS = "visualization_msgs/msg/MarkerArray"
ODOMETRY = "nav_msgs/msg/Odometry"
TF = "tf2_msgs/msg/TFMessage"
IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
DISPARITY = "stereo_msgs/msg/DisparityImage"
POINTS = "sensor_msgs/msg/PointCloud2"

TYPES = {
    "tracks": (AUTOWARE, AUTOWARE_AUTO, DETECTIONS, MARKERS),
    "odom": (ODOMETRY,),
    "image": (IMAGE, COMPRESSED_IMAGE),
    "camera_info": (CAMERA_INFO,),
    "depth": (DISPARITY, IMAGE, COMPRESSED_IMAGE, POINTS),
    "masks": (IMAGE,),
    "tf": (TF,),
    "tf_static": (TF,),
}
"""The types that each role takes, best first."""

STANDARD = {
    "tracks": "/tracked_objects",
    "odom": "/odom",
    "image": "/camera/image",
    "camera_info": "/camera/camera_info",
    "depth": "/camera/disparity",
    "masks": "/camera/masks",
    "tf": "/tf",
    "tf_static": "/tf_static",
}
DEPTH_IMAGE_TOPIC, POINTS_TOPIC = "/camera/depth", "/lidar/points"

_NOT_A_PHOTO = "depth|disparity|mask|segment|semantic|label|confidence"
_MERITS: dict[str, dict[str, float]] = {  # what a name says for or against a topic
    "tracks": {"track": 4, "annot|object|box": 2, "debug|map|lane|predict|detect|/car$|ego": -3},
    "odom": {"kinematic_state|filtered": 2, "debug|wheel|visual|gps|gnss": -1},
    "image": {
        "front|forward|cam(era)?_?0(?!\\d)": 4, "back|rear|side|cabin": -8, "right": -2, "left": -1,
        "rect|rgb|colou?r": 0.5, "debug|overlay|annot|traffic_light|infra|thermal": -6,
    },
    "depth": {"aligned|registered|concatenated|top": 1, "debug|ground|filter|back|rear|left|right": -1},
}  # fmt: skip


def choose_topics(
    types: Mapping[str, str],
    named: BagTopics | None = None,
    holds_depth: Mapping[str, bool] | None = None,
    looks_ahead: Mapping[str, float] | None = None,
) -> dict[str, str]:
    """A topic for each role that can be filled, from each topic's type. The user's names come first.

    Whoever has seen the messages can say which images hold depth, and how squarely each camera looks ahead (a cosine).
    """
    chosen: dict[str, str] = {}
    for role in TYPES:
        asked = getattr(named, f"{role}_topic", "").strip()
        topic = "/" + asked.lstrip("/")
        if asked.lower() == "none":
            continue
        if asked and types.get(topic) in TYPES[role]:
            chosen[role] = topic
            continue
        found = candidates(role, types, chosen.get("image", ""), holds_depth or {}, looks_ahead or {})
        if asked and topic != STANDARD[role]:
            problem = f"is a {types[topic]}" if topic in types else "is not there"
            raise InputError(f"{role}_topic {asked} {problem}; what fits: {', '.join(found) or 'nothing'}")
        if found and ("image" in chosen or role not in ("camera_info", "depth", "masks")):
            chosen[role] = found[0]
    return chosen


def candidates(
    role: str, types: Mapping[str, str], image: str, holds_depth: Mapping[str, bool], looks_ahead: Mapping[str, float]
) -> list[str]:
    """The topics that could fill a role, best first, beside the chosen image topic."""

    def fits(topic: str) -> bool:
        name = topic.lower()
        if types[topic] not in TYPES[role] or name.startswith("/hats/"):
            return False
        if role in ("tf", "tf_static", "masks"):
            return name.endswith(STANDARD[role])
        if role == "image":
            return not holds_depth.get(topic) and not re.search(_NOT_A_PHOTO, name)
        if role == "camera_info":  # another camera's calibration is worse than none
            return _describes(topic, image) or (_count(CAMERA_INFO) == 1 and len(_cameras()) == 1)
        if role == "depth" and types[topic] == POINTS:
            return not re.search("radar|map", name)
        if role == "depth":
            is_depth = types[topic] == DISPARITY or (is_named_depth(name) and holds_depth.get(topic, True))
            return bool(is_depth) and (len(_cameras()) == 1 or _shared(topic, image) >= _shared_by_others(topic))
        return True

    def _count(kind: str) -> int:
        return sum(other == kind for other in types.values())

    def _cameras() -> list[str]:
        return candidates("image", types, "", holds_depth, {})

    def _shared_by_others(topic: str) -> int:
        return max((_shared(topic, other) for other in _cameras()), default=0)

    def merit(topic: str) -> tuple:
        by_name = sum(worth for words, worth in _MERITS.get(role, {}).items() if re.search(words, topic.lower()))
        by_type = -TYPES[role].index(types[topic])
        if role == "image":
            return topic == STANDARD[role], round(looks_ahead.get(topic, 1.0), 1), by_name, by_type, -len(topic)
        return topic == STANDARD[role], by_type, by_name, _shared(topic, image), -len(topic)

    return sorted(filter(fits, sorted(types)), key=merit, reverse=True)


def is_named_depth(topic: str) -> bool:
    return bool(re.search("depth|disparity", topic.lower()))


def _describes(camera_info: str, image: str) -> bool:
    """Calibration sits beside its image, or beside the raw image that a compressed one came from."""
    return image.startswith(camera_info.rpartition("/")[0] + "/")


def _shared(topic: str, other: str) -> int:
    """How many leading parts two names have in common."""
    pairs = list(zip(topic.split("/"), other.split("/"), strict=False))
    return next((place for place, (left, right) in enumerate(pairs) if left != right), len(pairs))
