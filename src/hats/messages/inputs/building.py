"""Core types as the standard input messages: the way back, for bags and replay."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.messages.inputs.depth_readings import Disparity
from hats.messages.inputs.serialization import typestore
from hats.messages.inputs.topics import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    DETECTIONS,
    DISPARITY,
    IMAGE,
    ODOMETRY,
    POINTS,
    TF,
)
from hats.scene.camera import Camera
from hats.scene.classes import TRACK_CLASSES
from hats.scene.poses import Pose, about_z, quaternion_of
from hats.scene.tracks import NANOSECONDS, Tracks

_NO_COVARIANCE = np.zeros(36)


def new(type_name: str, *values: Any) -> Any:
    """A message from its fields in order. The type may be short, as in `geometry_msgs/Point`."""
    return typestore().types[type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")](*values)


def header(stamp: int, frame: str) -> Any:
    return new("std_msgs/Header", new("builtin_interfaces/Time", *divmod(stamp, NANOSECONDS)), frame)


def vector(*xyz: float) -> Any:
    return new("geometry_msgs/Vector3", *xyz)


def pose(position: Any, quaternion: Any) -> Any:
    return new(
        "geometry_msgs/Pose", new("geometry_msgs/Point", *position), new("geometry_msgs/Quaternion", *quaternion)
    )


def detections(head: Any, tracks: Tracks, with_ego: bool) -> Any:
    items = []
    rows = list(zip(tracks.ids, tracks.classes.tolist(), tracks.boxes.tolist(), strict=True))
    for name, label, (x, y, z, *size, yaw) in rows[0 if with_ego else 1 :]:
        centre = pose((x, y, z), about_z(yaw))
        result = new(
            "vision_msgs/ObjectHypothesisWithPose",
            new("vision_msgs/ObjectHypothesis", TRACK_CLASSES[label], 1.0),
            new("geometry_msgs/PoseWithCovariance", centre, _NO_COVARIANCE),
        )
        box = new("vision_msgs/BoundingBox3D", centre, vector(*size))
        items.append(new("vision_msgs/Detection3D", head, [result], box, name))
    return new(DETECTIONS, head, items)


def odometry(head: Any, child: str, place: Pose, speed: float = 0.0, yaw_rate: float = 0.0) -> Any:
    twist = new("geometry_msgs/Twist", vector(speed, 0.0, 0.0), vector(0.0, 0.0, yaw_rate))
    where = new("geometry_msgs/PoseWithCovariance", pose(place[:3, 3], quaternion_of(place)), _NO_COVARIANCE)
    return new(ODOMETRY, head, child, where, new("geometry_msgs/TwistWithCovariance", twist, _NO_COVARIANCE))


def transforms(*links: tuple[Any, str, Pose]) -> Any:
    """Each link is a header, a child frame and its pose."""
    stamped = []
    for head, child, place in links:
        rotation = new("geometry_msgs/Quaternion", *quaternion_of(place))
        transform = new("geometry_msgs/Transform", vector(*place[:3, 3]), rotation)
        stamped.append(new("geometry_msgs/TransformStamped", head, child, transform))
    return new(TF, stamped)


def _whole_image() -> Any:
    return new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)


def camera_info(head: Any, camera: Camera) -> Any:
    p = np.array([[camera.fx, 0, camera.cx, 0], [0, camera.fy, camera.cy, 0], [0, 0, 1, 0]], float)
    matrices = np.zeros(5), p[:, :3].ravel(), np.eye(3).ravel(), p.ravel()
    return new(CAMERA_INFO, head, camera.height, camera.width, "plumb_bob", *matrices, 0, 0, _whole_image())


def _bytes(array: NDArray) -> NDArray[np.uint8]:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def image(head: Any, pixels: NDArray, encoding: str) -> Any:
    return new(IMAGE, head, *pixels.shape[:2], encoding, 0, pixels[0].nbytes, _bytes(pixels))


def jpeg(head: Any, rgb: NDArray[np.uint8]) -> Any:
    import cv2

    _, data = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 95))
    return new(COMPRESSED_IMAGE, head, "rgb8; jpeg compressed bgr8", _bytes(data))


def disparity(head: Any, reading: Disparity) -> Any:
    """Holes are -1, as stereo_image_proc sends them."""
    pixels = np.where(np.isfinite(reading.pixels) & (reading.pixels > 0), reading.pixels, -1).astype(np.float32)
    limits = 0.0, float(max(pixels.max(), 1.0)), 1 / 256
    return new(DISPARITY, head, image(head, pixels, "32FC1"), reading.focal, reading.baseline, _whole_image(), *limits)


def cloud(head: Any, xyz: NDArray) -> Any:
    fields = [new("sensor_msgs/PointField", axis, 4 * place, 7, 1) for place, axis in enumerate("xyz")]
    return new(POINTS, head, 1, len(xyz), fields, False, 12, 12 * len(xyz), _bytes(xyz.astype(np.float32)), False)
