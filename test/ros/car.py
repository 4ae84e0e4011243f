"""A live car for the nodes to read: it follows a lead vehicle, and has whichever faults a test gives it."""

import time
from functools import cache

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from hats.datasets.simulator.scenarios import simulate
from hats.messages.inputs import building
from hats.messages.inputs.depth_readings import Disparity
from hats.messages.inputs.serialization import typestore
from hats.panoptic.ground_truth import to_instance_ids
from hats.ros.feed import message_class
from hats.scene.classes import TRACK_CLASSES
from hats.scene.poses import level_pose
from hats.scene.tracks import NANOSECONDS, Tracks

SPEED = 8.0
STEP = NANOSECONDS // 10
TOPICS = {  # none but the masks' is a standard name, so each has to be found by its type
    "tracks": "/perception/tracked",
    "odom": "/vehicle/odometry",
    "image": "/sensors/front/image_rect",
    "camera_info": "/sensors/front/camera_info",
    "depth": "/sensors/front/disparity",
    "masks": "/camera/masks",
    "tf_static": "/tf_static",
    "rear": "/sensors/rear/image_rect",
}


@cache
def view():
    """One simulated frame with a vehicle ahead, at half size."""
    events = simulate("lead-brakes").events(masks=True)
    _, depth, masks, picture = (next(events) for _ in range(4))
    half = picture.rgb[::2, ::2]
    return half, picture.camera.resized(*half.shape[1::-1]), to_instance_ids(masks)[::2, ::2], depth.values[::2, ::2]


class Car:
    def __init__(self, node):
        self._node, self._publishers, self._due = node, {}, 0.0
        self._random = np.random.default_rng(0)
        self.stamp, self.sent = 5000 * NANOSECONDS, []
        self.mend()

    def mend(self):
        self.silent = set()
        self.step, self.camera_skew, self.origin = STEP, 0, np.zeros(2)
        self.change_boxes = lambda boxes: boxes
        self.change_image = lambda rgb: rgb
        self.change_depth = lambda values: values

    def publish(self, role, message):
        if role not in self._publishers:
            qos = QoSProfile(depth=50)
            if role in ("odom", "camera_info", "depth"):
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            if role == "tf_static":
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            self._publishers[role] = self._node.create_publisher(message_class(message.__msgtype__), TOPICS[role], qos)
        if role not in self.silent:
            self._publishers[role].publish(bytes(typestore().serialize_cdr(message, message.__msgtype__)))

    def drive(self):
        """Sends a frame if one is due."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + STEP / NANOSECONDS
        self.stamp += self.step
        self.sent.append(self.stamp)
        self._send_tracks()
        if len(self.sent) % 2:
            self._send_camera()

    def _send_tracks(self):
        x, y = np.add(self.origin, (SPEED * (self.stamp / NANOSECONDS - 5000), 0))
        head = building.header(self.stamp, "map")
        self.publish("odom", building.odometry(head, "base_link", level_pose(x, y, 0, 0)))
        ahead = self.change_boxes([("lead", "car", [11, 0, 0.8, 4.5, 1.9, 1.6, 0])])
        boxes = np.reshape([box for *_, box in ahead], (-1, 7)) + np.array([x, y, 0, 0, 0, 0, 0])
        classes = np.array([TRACK_CLASSES.index(label) for _, label, _ in ahead], np.uint8)
        tracks = Tracks(self.stamp, tuple(name for name, *_ in ahead), classes, boxes)
        self.publish("tracks", building.detections(head, tracks, with_ego=True))

    def _send_camera(self):
        rgb, camera, ids, inverse_depth = view()
        head = building.header(self.stamp + self.camera_skew, "optical")
        if "tf_static" not in self._publishers:
            self.publish("tf_static", building.transforms((building.header(0, "base_link"), "optical", camera.pose)))
        self.publish("rear", building.image(head, np.zeros((8, 8, 3), np.uint8), "rgb8"))
        self.publish("camera_info", building.camera_info(head, camera))
        pixels = self.change_depth(inverse_depth)[::2, ::2] * np.float32(100)
        self.publish("depth", building.disparity(head, Disparity(0, pixels, 400.0, 0.25)))
        self.publish("masks", building.image(head, ids, "mono16"))
        noisy = rgb ^ self._random.integers(2, size=(*rgb.shape[:2], 1), dtype=np.uint8)
        self.publish("image", building.image(head, self.change_image(noisy), "rgb8"))
