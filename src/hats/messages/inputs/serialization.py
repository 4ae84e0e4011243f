"""CDR bytes to messages and back, with no ROS and none of the senders' packages installed."""

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hats.scene.errors import InputError
from hats.scene.tracks import NANOSECONDS

_POSE, _TWIST, _ACCEL = (f"geometry_msgs/{name}WithCovariance" for name in ("Pose", "Twist", "Accel"))
_MOTION = f"{_TWIST} twist_with_covariance, {_ACCEL} acceleration_with_covariance"
_AUTOWARE = {
    "TrackedObjects": "std_msgs/Header header, TrackedObject[] objects",
    "TrackedObject": "unique_identifier_msgs/UUID object_id, float32 existence_probability, "
    "ObjectClassification[] classification, TrackedObjectKinematics kinematics, Shape shape",
    "ObjectClassification": "uint8 label, float32 probability",
    "Shape": "uint8 type, geometry_msgs/Polygon footprint, geometry_msgs/Vector3 dimensions",
}
_FIELDS = {
    "vision_msgs": {
        "Detection3DArray": "std_msgs/Header header, Detection3D[] detections",
        "Detection3D": "std_msgs/Header header, ObjectHypothesisWithPose[] results, BoundingBox3D bbox, string id",
        "ObjectHypothesisWithPose": f"ObjectHypothesis hypothesis, {_POSE} pose",
        "ObjectHypothesis": "string class_id, float64 score",
        "BoundingBox3D": "geometry_msgs/Pose center, geometry_msgs/Vector3 size",
    },
    # The two Autoware packages differ only in where orientation_availability comes.
    "autoware_perception_msgs": _AUTOWARE | {
        "TrackedObjectKinematics":
            f"{_POSE} pose_with_covariance, {_MOTION}, uint8 orientation_availability, bool is_stationary",
    },
    "autoware_auto_perception_msgs": _AUTOWARE | {
        "TrackedObjectKinematics":
            f"{_POSE} pose_with_covariance, uint8 orientation_availability, {_MOTION}, bool is_stationary",
    },
}  # fmt: skip


@cache
def typestore() -> Typestore:
    """ROS 2's common messages, which Humble and Jazzy share, and the trackers' messages."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for package, messages in _FIELDS.items():
        for name, fields in messages.items():
            types.update(get_types_from_msg(fields.replace(", ", "\n"), f"{package}/msg/{name}"))
    store.register(types)
    return store


def decode(type_name: str, data: bytes | memoryview, store: Typestore | None = None, ros1: bool = False) -> Any:
    """Arrays in the result are views of `data`."""
    store = store or typestore()
    try:
        return (store.deserialize_ros1 if ros1 else store.deserialize_cdr)(memoryview(data), type_name)
    except Exception:  # generated code fails in many ways on bytes of another layout
        raise InputError(f"a {type_name} is damaged, or was written with another definition of that type") from None


def decoded(type_name: str, message: Any) -> Any:
    """A message as it is, or from its bytes."""
    return decode(type_name, message) if isinstance(message, bytes | memoryview) else message


def stamp_of(header: Any) -> int:
    return header.stamp.sec * NANOSECONDS + header.stamp.nanosec


def frame_of(header: Any) -> str:
    return header.frame_id.lstrip("/")  # ROS 1 allowed a slash in front


def field(message: Any, name: str) -> Any:
    """A field that ROS 1 and Foxglove spell as a capital, such as `K`."""
    return getattr(message, name if hasattr(message, name) else name.upper())
