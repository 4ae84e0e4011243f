"""What the ROS benchmarks share: a crowd of boxes, a full-size camera, and a stopwatch on a topic."""

import os
import struct
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hats.datasets.opening import open_drive
from hats.messages.inputs import building
from hats.messages.inputs.serialization import typestore
from hats.messages.inputs.topics import STANDARD
from hats.qxg.dense_traffic import traffic
from hats.ros import topics
from hats.ros.feed import message_class
from hats.scene.camera import Picture
from hats.scene.poses import level_pose
from hats.scene.tracks import NANOSECONDS, EgoBody

EPOCH = 5000 * NANOSECONDS


class Frame(NamedTuple):
    stamp: int
    ids: tuple[str, ...]
    odom: tuple[str, bytes]  # a type's name and a serialized message
    tracks: tuple[str, bytes]


def crowd(boxes, rate):
    """Endless dense traffic with ever-new ids."""
    for tracks in traffic(boxes + 1, 10**9, rate):
        head, (x, y, *_, yaw) = building.header(EPOCH + tracks.stamp, "map"), tracks.boxes[0].tolist()
        odometry = building.odometry(head, "base_link", level_pose(x - EgoBody().ego_offset, y, 0, yaw))
        detections = building.detections(head, tracks, with_ego=False)
        yield Frame(EPOCH + tracks.stamp, tracks.ids, serialized(odometry), serialized(detections))


def full_size_picture():
    """A real frame where HATS_DATA has one, and otherwise a simulated one."""
    real = Path(os.environ.get("HATS_DATA", "/nonexistent")) / "cityscapes-stereo"
    picture = next(each for each in open_drive(real if real.exists() else "crossing").events() if type(each) is Picture)
    return Picture(0, cv2.resize(picture.rgb, (2048, 1024)), picture.camera.resized(2048, 1024))


def image_at(stamp, picture):
    rgb = picture.rgb.copy()
    rgb[:64] ^= stamp // 10**7 % 7  # or the camera counts as frozen
    return serialized(building.image(building.header(stamp, "optical"), rgb, "rgb8"))


def serialized(message):
    return message.__msgtype__, bytes(typestore().serialize_cdr(message, message.__msgtype__))


class Sensors:
    """Publishes on the standard topics."""

    def __init__(self, watcher, **examples):
        self._publishers = {
            role: watcher.node.create_publisher(message_class(kind), STANDARD[role], 2 if role == "image" else 50)
            for role, (kind, _) in examples.items()
        }

    def are_read(self):
        return all(publisher.get_subscription_count() for publisher in self._publishers.values())

    def send(self, **messages):
        """The time just before the last of them went out."""
        for role, (_, data) in messages.items():
            began = time.perf_counter()
            self._publishers[role].publish(data)
        return began


def arrivals(watcher, type_name, topic):
    """Fills with the time at which each stamp first comes, for a message that starts with a header or a marker."""
    times, offset = {}, 8 if type_name.endswith("MarkerArray") else 4

    def note(data):
        now, (seconds, nanoseconds) = time.perf_counter(), struct.unpack_from("<iI", data, offset)
        times.setdefault(seconds * NANOSECONDS + nanoseconds, now)

    watcher.node.create_subscription(message_class(type_name), topic, note, 100, raw=True)
    return times


def markers_of(watcher):
    return arrivals(watcher, "visualization_msgs/msg/MarkerArray", topics.MARKERS)


def wait(watcher, condition, what, seconds=120):
    if not watcher.spin(seconds, condition):
        raise SystemExit(f"gave up waiting for {what}")


def wait_for_nodes(watcher, names):
    missing = {f"hats: {name}" for name in names}
    subscription = watcher.node.create_subscription(
        message_class("diagnostic_msgs/msg/DiagnosticArray"),
        topics.DIAGNOSTICS,
        lambda report: missing.difference_update(status.name for status in report.status),
        50,
    )
    wait(watcher, lambda: not missing, "the nodes")
    watcher.node.destroy_subscription(subscription)


def megabytes(pid):
    """Proportional set size, which counts each shared library and segment once over all processes."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def spread(seconds):
    """The median and the 99th percentile, in ms."""
    return np.percentile(1000 * np.array(seconds), (50, 99))


def row(*cells):
    print(f"| {' | '.join(cell or '–' for cell in cells)} |", flush=True)
