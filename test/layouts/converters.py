"""A nuScenes scene as each public converter, a tracks CSV and Autoware would record it."""

import json
import sqlite3
from contextlib import closing
from functools import cache

import cv2
import numpy as np
import pytest
from mcap.writer import CompressionType
from scipy.spatial.transform import Rotation

from layouts import ros
from layouts.nuscenes import CLASSES


def tracks_csv(path, frames):
    lines = ["t,id,class,x,y,z,length,width,height,yaw"]
    for frame in frames:
        t = (frame.stamp - frames[0].stamp) / 1e9
        yaw = Rotation.from_quat(frame.ego.quaternion).as_euler("ZYX")[0]
        x, y, z = frame.ego.position
        rows = [("ego", "car", x + 1.3 * np.cos(yaw), y + 1.3 * np.sin(yaw), z + 0.775, 4.1, 1.75, 1.55, yaw)]
        for box in frame.boxes:
            yaw = Rotation.from_quat(box.quaternion).as_euler("ZYX")[0]
            rows.append((box.token, CLASSES[box.category][0], *box.position, *box.size, yaw))
        lines += [",".join([f"{t:.6f}", *row[:2], *(f"{value:.6f}" for value in row[2:])]) for row in rows]
    path.write_text("\n".join(lines))
    return path


def _links(frame):
    yield ros.link(frame.stamp, "map", "base_link", frame.ego.position, frame.ego.quaternion)
    for channel, sensor in frame.sensors.items():
        yield ros.link(frame.stamp, "base_link", channel, sensor.position, sensor.quaternion)


def watonomous(path, frames):
    """WATonomous/nuscenes_to_ros2bag. Everything of a key frame is recorded at its time, with the next one's TF."""
    lane = {"header": ros.header(frames[0].stamp, "map"), "type": 4, "points": [ros.xyz((0, 0, 0)), ros.xyz((9, 0, 0))]}
    records = [(frames[0].stamp, "/semantic_map", ros.make("visualization_msgs/MarkerArray", markers=[lane]))]
    for number, frame in enumerate(frames):
        sent = []
        for share in np.linspace(0.02, 0.98, 5) if number else ():  # the CAN bus's poses since the last key frame
            before = frames[number - 1]
            position = np.add(before.ego.position, share * np.subtract(frame.ego.position, before.ego.position)) + 0.05
            sent.append(
                (
                    "/odom",
                    ros.odometry(
                        before.stamp + int(share * (frame.stamp - before.stamp)), position, frame.ego.quaternion
                    ),
                )
            )
        sent.append(("/tf", ros.tf(*(link for each in frames[number : number + 2] for link in _links(each)))))
        for channel, sensor in frame.sensors.items():
            if "CAM" not in channel:
                sent.append(
                    (f"/{channel}", ros.cloud(sensor.stamp, channel, np.fromfile(sensor.file, "<f4").reshape(-1, 5)))
                )
                continue
            head = ros.header(sensor.stamp, channel)
            jpeg = ros.make("sensor_msgs/CompressedImage", header=head, format="jpeg", data=sensor.file.read_bytes())
            info = ros.camera_info(sensor.stamp, channel, *sensor.size, sensor.k, r=[1, 0, 0, 1, 0, 0, 1, 0, 0])
            sent += [(f"/{channel}/image_rect_compressed", jpeg), (f"/{channel}/camera_info", info)]
        markers = [
            {
                "header": ros.header(frame.stamp, "map"), "id": int(box.token[:4], 16), "text": box.token[:4],
                "type": 1,
                "pose": ros.pose(box.position, box.quaternion), "scale": ros.xyz(box.size), "color": _colour(box),
            }
            for box in frame.boxes
        ]  # fmt: skip
        sent.append(("/markers/annotations", ros.make("visualization_msgs/MarkerArray", markers=markers)))
        records += [(frame.stamp, topic, message) for topic, message in sent]
    return ros.write_mcap(path, records)


def _colour(box):
    return dict(zip("rgba", [*np.divide(CLASSES[box.category][2], 255), 0.5], strict=True))


def _foxglove(name, stamp=None, **values):
    message = getattr(pytest.importorskip(f"foxglove_schemas_protobuf.{name}_pb2"), name)(**values)
    if stamp:
        message.timestamp.FromNanoseconds(stamp)
    return message


@cache
def _descriptors(descriptor):
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    files, result = [descriptor.file], FileDescriptorSet()
    for file in files:
        files += [each for each in file.dependencies if each not in files]
        file.CopyToProto(result.file.add())
    return result.SerializeToString()


def _as_foxglove(message):
    if isinstance(message, dict):
        return "Pose", "jsonschema", b"{}", "json", json.dumps(message).encode()
    return (
        message.DESCRIPTOR.full_name,
        "protobuf",
        _descriptors(message.DESCRIPTOR),
        "protobuf",
        message.SerializeToString(),
    )


def foxglove(path, frames):
    """foxglove/nuscenes2mcap: protobuf, with odometry in a JSON schema of its own."""
    records = []
    for frame in frames:
        sent = [("/odom", {"pos": ros.xyz(frame.ego.position)})]
        mounted = [("map", "base_link", frame.stamp, frame.ego)]
        mounted += [("base_link", channel.lower(), sensor.stamp, sensor) for channel, sensor in frame.sensors.items()]
        for parent, child, stamp, at in mounted:
            place = {"translation": ros.xyz(at.position), "rotation": ros.xyz(at.quaternion)}
            sent.append(
                ("/tf", _foxglove("FrameTransform", stamp, parent_frame_id=parent, child_frame_id=child, **place))
            )
        for _, channel, stamp, sensor in mounted[1:]:
            common = {"stamp": stamp, "frame_id": channel}
            if "cam" not in channel:
                fields = [{"name": axis, "offset": 4 * at, "type": "FLOAT32"} for at, axis in enumerate("xyz")]
                cloud = _foxglove("PointCloud", **common, point_stride=20, fields=fields, data=sensor.file.read_bytes())
                sent.append((f"/{channel}", cloud))
                continue
            size = dict(zip(("width", "height"), sensor.size, strict=True))
            matrices = {"K": np.ravel(sensor.k), "R": np.eye(3).ravel(), "P": np.c_[sensor.k, np.zeros(3)].ravel()}
            jpeg = _foxglove("CompressedImage", **common, format="jpeg", data=sensor.file.read_bytes())
            sent.append((f"/{channel}/image_rect_compressed", jpeg))
            sent.append((f"/{channel}/camera_info", _foxglove("CameraCalibration", **common, **size, **matrices)))
        entities = [
            _foxglove(
                "SceneEntity",
                frame.stamp,
                frame_id="map",
                id=box.token[:4],
                metadata=[{"key": "category", "value": box.category}],
                cubes=[
                    {"pose": ros.pose(box.position, box.quaternion), "size": ros.xyz(box.size), "color": _colour(box)}
                ],
            )
            for box in frame.boxes
        ]
        car = _foxglove("SceneEntity", frame.stamp, frame_id="base_link", id="car", models=[{"url": "lexus.glb"}])
        sent.append(("/markers/annotations", _foxglove("SceneUpdate", entities=entities)))
        sent.append(("/markers/car", _foxglove("SceneUpdate", entities=[car])))
        records += [(frame.stamp, topic, message) for topic, message in sent]
    return ros.write_mcap(path, records, _as_foxglove, compression=CompressionType.LZ4)


def clynamen(path, frames):
    """clynamen/nuscenes2bag: ROS 1, with no CameraInfo, no boxes and no twist."""
    records = []
    for frame in frames:
        links = [ros.link(frame.stamp, "odom", "base_link", frame.ego.position, frame.ego.quaternion)]
        links.append(ros.link(frame.stamp, "map", "odom", (0, 0, 0)))
        for channel, sensor in frame.sensors.items():
            links.append(ros.link(frame.stamp, "base_link", channel.lower(), sensor.position, sensor.quaternion))
            if "CAM" in channel:
                picture = ros.image(sensor.stamp, channel.lower(), cv2.imread(str(sensor.file)), "bgr8", ros1=True)
                records.append((sensor.stamp, f"{channel.lower()}/raw", picture))
        records.append(
            (
                frame.stamp,
                "/odom",
                ros.odometry(frame.stamp, frame.ego.position, frame.ego.quaternion, "odom", ros1=True),
            )
        )
        records.append((frame.stamp, "/tf", ros.make("tf/tfMessage", True, transforms=links)))
    return ros.write_ros1(path, records)


def autoware(path, frames, package="autoware_perception_msgs"):
    """Boxes in base_link, recorded late and by the wall clock, in Humble's sqlite3, which holds no definitions."""
    records, wall_clock = [], 10**17
    for frame in frames:
        back = Rotation.from_quat(frame.ego.quaternion).inv()
        objects = [
            ros.tracked_object(
                bytes.fromhex(box.token),
                CLASSES[box.category][1],
                back.apply(np.subtract(box.position, frame.ego.position)),
                (back * Rotation.from_quat(box.quaternion)).as_quat(),
                box.size,
            )
            for box in frame.boxes
        ]
        tracked = ros.make(f"{package}/TrackedObjects", header=ros.header(frame.stamp, "base_link"), objects=objects)
        state = ros.odometry(frame.stamp, frame.ego.position, frame.ego.quaternion)
        records.append(
            (frame.stamp + wall_clock + 80_000_000, "/perception/object_recognition/tracking/objects", tracked)
        )
        records.append((frame.stamp + wall_clock + 90_000_000, "/localization/kinematic_state", state))
    ros.write_rosbag2(path, records)
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
        database.execute("DROP TABLE message_definitions")
    return path
