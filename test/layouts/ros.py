"""ROS messages by keyword, for ROS 2 and ROS 1, and the containers that hold them."""

from functools import cache

import numpy as np
from mcap.writer import Writer as McapWriter
from rosbags.interfaces import Nodetype
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.rosbag2 import CompressionFormat
from rosbags.rosbag2 import Writer as Ros2Writer
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

# The field lists of autoware_msgs, vision_msgs and ROS 1's tf, apart from the product's own.
MSG = {
    "autoware_perception_msgs": {
        "TrackedObjects": "std_msgs/Header header\nTrackedObject[] objects",
        "TrackedObject": """unique_identifier_msgs/UUID object_id
            float32 existence_probability
            ObjectClassification[] classification
            TrackedObjectKinematics kinematics
            Shape shape""",
        "TrackedObjectKinematics": """geometry_msgs/PoseWithCovariance pose_with_covariance
            geometry_msgs/TwistWithCovariance twist_with_covariance
            geometry_msgs/AccelWithCovariance acceleration_with_covariance
            uint8 orientation_availability
            bool is_stationary""",
        "ObjectClassification": "uint8 UNKNOWN = 0\nuint8 label\nfloat32 probability",
        "Shape": "uint8 type\ngeometry_msgs/Polygon footprint\ngeometry_msgs/Vector3 dimensions",
    },
    "vision_msgs": {
        "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
        "Detection3D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\nstring id",
        "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
        "ObjectHypothesis": "string class_id\nfloat64 score",
        "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    },
    "tf": {"tfMessage": "geometry_msgs/TransformStamped[] transforms"},
}
AUTO_IDL = """module autoware_auto_perception_msgs { module msg {
  struct ObjectClassification { uint8 label; float probability; };
  struct Shape { uint8 type; geometry_msgs::msg::Polygon footprint; geometry_msgs::msg::Vector3 dimensions; };
  struct TrackedObjectKinematics {
    geometry_msgs::msg::PoseWithCovariance pose_with_covariance; uint8 orientation_availability;
    geometry_msgs::msg::TwistWithCovariance twist_with_covariance;
    geometry_msgs::msg::AccelWithCovariance acceleration_with_covariance; boolean is_stationary; };
  struct TrackedObject {
    unique_identifier_msgs::msg::UUID object_id; float existence_probability;
    sequence<autoware_auto_perception_msgs::msg::ObjectClassification> classification;
    autoware_auto_perception_msgs::msg::TrackedObjectKinematics kinematics;
    autoware_auto_perception_msgs::msg::Shape shape; };
  struct TrackedObjects {
    std_msgs::msg::Header header; sequence<autoware_auto_perception_msgs::msg::TrackedObject> objects; };
}; };"""


@cache
def store(ros1=False):
    types = get_types_from_idl(AUTO_IDL)
    for package, messages in MSG.items():
        for name, text in messages.items():
            types |= get_types_from_msg(text, f"{package}/msg/{name}")
    result = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    result.register(types)
    return result


def make(name, ros1=False, /, **values):
    """Nested messages are dicts, and whatever is left out is zero."""
    name = name if "/msg/" in name else name.replace("/", "/msg/")
    fields = dict(store(ros1).fielddefs[name][1])
    assert set(values) <= set(fields), f"{name} has no {set(values) - set(fields)}"
    return store(ros1).types[name](**{key: _value(kind, values.get(key), ros1) for key, kind in fields.items()})


def _value(field, value, ros1):
    kind, detail = field
    if kind == Nodetype.NAME:
        return make(detail, ros1, **(value or {}))
    if kind == Nodetype.BASE:
        return {"string": "", "bool": False}.get(detail[0], 0) if value is None else value
    item, count = detail
    if item[0] == Nodetype.NAME or item[1][0] == "string":
        return [_value(item, each, ros1) for each in value or []]
    if isinstance(value, bytes):
        return np.frombuffer(value, np.uint8)
    return np.array([0] * (count if kind == Nodetype.ARRAY else 0) if value is None else value, item[1][0]).ravel()


def cdr(message):
    return bytes(store().serialize_cdr(message, message.__msgtype__))


def header(stamp, frame):
    return {"stamp": {"sec": stamp // 10**9, "nanosec": stamp % 10**9}, "frame_id": frame}


def xyz(values):
    return dict(zip("xyzw", map(float, values), strict=False))


def pose(position, quaternion=(0, 0, 0, 1)):
    return {"position": xyz(position), "orientation": xyz(quaternion)}


def link(stamp, parent, child, position, quaternion=(0, 0, 0, 1)):
    transform = {"translation": xyz(position), "rotation": xyz(quaternion)}
    return {"header": header(stamp, parent), "child_frame_id": child, "transform": transform}


def tf(*links):
    return make("tf2_msgs/TFMessage", transforms=links)


def odometry(stamp, position, quaternion=(0, 0, 0, 1), frame="map", child="base_link", twist=(0, 0), ros1=False):
    return make(
        "nav_msgs/Odometry",
        ros1,
        header=header(stamp, frame),
        child_frame_id=child,
        pose={"pose": pose(position, quaternion)},
        twist={"twist": {"linear": {"x": twist[0]}, "angular": {"z": twist[1]}}},
    )


def detection(name, label, position, quaternion=(0, 0, 0, 1), size=(4, 2, 1.5)):
    results = [{"hypothesis": {"class_id": label, "score": 0.9}}]
    return {"id": name, "results": results, "bbox": {"center": pose(position, quaternion), "size": xyz(size)}}


def detections(stamp, frame, *items):
    return make("vision_msgs/Detection3DArray", header=header(stamp, frame), detections=items)


def tracked_object(uuid, label, position, quaternion=(0, 0, 0, 1), size=(4, 2, 1.5), shape=0, footprint=()):
    return {
        "object_id": {"uuid": uuid},
        "classification": [{"label": 0, "probability": 0.1}, {"label": label, "probability": 0.9}],
        "kinematics": {"pose_with_covariance": {"pose": pose(position, quaternion)}, "orientation_availability": 2},
        "shape": {"type": shape, "dimensions": xyz(size), "footprint": {"points": [xyz(p) for p in footprint]}},
    }


def image_fields(stamp, frame, pixels, encoding, padding=0):
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    big = int(pixels.dtype.byteorder == ">")
    return {"header": header(stamp, frame), "encoding": encoding, "data": rows.tobytes(), "is_bigendian": big, **size}


def image(stamp, frame, pixels, encoding, padding=0, ros1=False):
    return make("sensor_msgs/Image", ros1, **image_fields(stamp, frame, pixels, encoding, padding))


def camera_info(stamp, frame, width, height, k, ros1=False, **more):
    matrices = {"k": k, "p": np.c_[np.reshape(k, (3, 3)), np.zeros(3)], "r": np.eye(3)} | more
    matrices = {key.upper() if ros1 and len(key) == 1 else key: value for key, value in matrices.items()}
    return make("sensor_msgs/CameraInfo", ros1, header=header(stamp, frame), width=width, height=height, **matrices)


def cloud(stamp, frame, points, names=("x", "y", "z", "intensity", "ring")):
    fields = [{"name": name, "offset": 4 * at, "datatype": 7, "count": 1} for at, name in enumerate(names)]
    data, step = np.asarray(points, "<f4").tobytes(), 4 * len(names)
    shape = {"height": 1, "width": len(points), "point_step": step, "row_step": len(data)}
    return make("sensor_msgs/PointCloud2", header=header(stamp, frame), fields=fields, data=data, **shape)


def write_rosbag2(path, records, compression=None, **options):
    """Records are (time of recording, topic, message)."""
    writer, connections = Ros2Writer(path, version=9, **options), {}
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        for stamp, topic, message in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store())
            writer.write(connections[topic], stamp, cdr(message))
    return path


def write_ros1(path, records):
    connections = {}
    with Ros1Writer(path) as writer:
        for stamp, topic, message in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store(True))
            writer.write(connections[topic], stamp, store(True).serialize_ros1(message, message.__msgtype__))
    return path


def write_mcap(path, records, describe=None, **options):
    """`describe` gives a message's schema name, schema encoding, schema, message encoding and bytes."""
    channels = {}
    with path.open("wb") as file:
        writer = McapWriter(file, **options)
        writer.start()
        for stamp, topic, message in records:
            name, schema_encoding, schema, encoding, data = (describe or _as_ros2)(message)
            if topic not in channels:
                channels[topic] = writer.register_channel(
                    topic, encoding, writer.register_schema(name, schema_encoding, schema)
                )
            writer.add_message(channels[topic], stamp, data, stamp)
        writer.finish()
    return path


@cache
def _definition(name):
    return store().generate_msgdef(name, ros_version=2)[0].encode()


def _as_ros2(message):
    return message.__msgtype__, "ros2msg", _definition(message.__msgtype__), "cdr", cdr(message)
