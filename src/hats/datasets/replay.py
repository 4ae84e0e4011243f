"""Any drive as serialized messages on the standard topics: what `hats convert` writes and `hats play` publishes."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hats.datasets.drive import Drive
from hats.datasets.readings import FileDrive, Reading
from hats.depth.inverse_depth import InverseDepth
from hats.messages.inputs import building
from hats.messages.inputs.calibration import ASSUMED_FRAME
from hats.messages.inputs.depth_readings import Disparity, Distances, Points
from hats.messages.inputs.serialization import typestore
from hats.messages.inputs.topics import DEPTH_IMAGE_TOPIC, POINTS_TOPIC, STANDARD
from hats.panoptic.entities import Panoptic
from hats.scene.camera import Camera, Picture
from hats.scene.motion import Motion
from hats.scene.poses import level_pose
from hats.scene.tracks import LENGTH, NANOSECONDS, YAW, EgoBody, Tracks
from hats.scene.transforms import LONGEST_GAP

WORLD, BASE, CAMERA = "map", "base_link", "camera_optical"
COMPRESSED_IMAGE_TOPIC = STANDARD["image"] + "/compressed"
_EARLIEST = 1000 * NANOSECONDS
_NOMINAL_FOCAL, _NOMINAL_BASELINE = 512.0, 0.25  # for stereo depth that is known only as depth


class Message(NamedTuple):
    stamp: int  # when to send it, in nanoseconds; never earlier than the message before
    topic: str
    type_name: str
    data: bytes  # CDR


def time_shift(drive: Drive) -> int:
    """What is added to the stamps of a drive whose time starts near 0, which ROS takes to mean "no time"."""
    return _EARLIEST if drive.origin < _EARLIEST else 0


def has_own_masks(drive: Drive) -> bool:
    """Whether this is a simulated drive or a bag of one, whose pictures no segmenter was trained for."""
    return getattr(drive, "has_masks", not isinstance(drive, FileDrive))


def messages_of(
    drive: Drive, *, camera: bool = True, masks: bool | None = None, jpeg: bool = False, start: float = 0.0
) -> Iterator[Message]:
    """Calibration and odometry come just before what needs them, and `/tf_static` whenever the camera's pose changes.

    `start` skips that many seconds from the first reading. By default, only a drive's own masks are sent.
    """
    masks = has_own_masks(drive) if masks is None else masks
    readings = (drive.readings if isinstance(drive, FileDrive) else drive.events)(camera=camera, masks=masks)
    if (first := next(readings, None)) is None:
        return
    since = first.stamp + round(start * NANOSECONDS)
    if start > 0 and isinstance(drive, FileDrive):
        readings = drive.readings(camera=camera, masks=masks, since=since)
    else:
        readings = chain([first], readings)
    translator = _Translator(drive.body, jpeg)
    shift = time_shift(drive) if first.stamp + time_shift(drive) > 0 else _EARLIEST - first.stamp
    sent, rewound = 0, 0
    for reading in readings:
        stamp = reading.stamp + shift
        if stamp + rewound < sent - LONGEST_GAP:  # the recording's own time jumps back
            rewound = sent - stamp + NANOSECONDS // 10
        sent = max(sent, stamp + rewound)
        if sent >= since + shift:
            for topic, message in translator.messages(reading, stamp):
                data = typestore().serialize_cdr(message, message.__msgtype__)
                yield Message(sent, topic, message.__msgtype__, bytes(data))


class _Translator:
    def __init__(self, body: EgoBody, jpeg: bool) -> None:
        self._offset, self._jpeg = body.ego_offset, jpeg
        self._camera_frame, self._camera_pose = CAMERA, np.zeros((4, 4))
        self._before: tuple[int, float, float, float] | None = None

    def messages(self, reading: Reading, stamp: int) -> Iterator[tuple[str, Any]]:
        if isinstance(reading, Tracks):
            yield from self._tracks(reading, stamp)
            return
        if isinstance(reading, Picture | Points):
            yield from self._calibration(reading.camera, stamp)
        head = building.header(stamp, self._camera_frame)
        match reading:
            case Motion():
                odometry = building.odometry(
                    building.header(stamp, WORLD), BASE, np.eye(4), reading.speed, reading.yaw_rate
                )
                yield STANDARD["odom"], odometry
            case Picture() if self._jpeg:
                yield COMPRESSED_IMAGE_TOPIC, building.jpeg(head, reading.rgb)
            case Picture():
                yield STANDARD["image"], building.image(head, reading.rgb, "rgb8")
            case Panoptic():
                from hats.panoptic.ground_truth import to_instance_ids

                yield STANDARD["masks"], building.image(head, to_instance_ids(reading), "mono16")
            case Disparity():
                yield STANDARD["depth"], building.disparity(head, reading)
            case InverseDepth():
                pixels = reading.values * np.float32(_NOMINAL_FOCAL * _NOMINAL_BASELINE)
                yield (
                    STANDARD["depth"],
                    building.disparity(head, Disparity(stamp, pixels, _NOMINAL_FOCAL, _NOMINAL_BASELINE)),
                )
            case Distances():
                yield DEPTH_IMAGE_TOPIC, building.image(head, reading.metres.astype(np.float32), "32FC1")
            case Points():
                yield POINTS_TOPIC, building.cloud(building.header(stamp, BASE), reading.xyz)

    def _calibration(self, camera: Camera, stamp: int) -> Iterator[tuple[str, Any]]:
        frame = CAMERA if camera.calibrated else ASSUMED_FRAME
        if frame != self._camera_frame or not np.array_equal(camera.pose, self._camera_pose):
            self._camera_frame, self._camera_pose = frame, camera.pose
            yield STANDARD["tf_static"], building.transforms((building.header(stamp, BASE), frame, camera.pose))
        yield STANDARD["camera_info"], building.camera_info(building.header(stamp, frame), camera)

    def _tracks(self, tracks: Tracks, stamp: int) -> Iterator[tuple[str, Any]]:
        x, y, z, _, _, height, yaw = tracks.boxes[0].tolist()
        x, y = x - self._offset * math.cos(yaw), y - self._offset * math.sin(yaw)
        speed = yaw_rate = 0.0
        if self._before and 0 < (elapsed := stamp - self._before[0]) <= LONGEST_GAP:
            _, old_x, old_y, old_yaw = self._before
            speed = ((x - old_x) * math.cos(yaw) + (y - old_y) * math.sin(yaw)) * NANOSECONDS / elapsed
            yaw_rate = math.remainder(yaw - old_yaw, math.tau) * NANOSECONDS / elapsed
        self._before = stamp, x, y, yaw
        head = building.header(stamp, WORLD)
        yield STANDARD["odom"], building.odometry(head, BASE, level_pose(x, y, z - height / 2, yaw), speed, yaw_rate)
        # An ego that the default parameters do not describe travels as a box of its own.
        usual = EgoBody()
        is_usual = self._offset == usual.ego_offset and np.allclose(
            tracks.boxes[0, LENGTH:YAW], (usual.ego_length, usual.ego_width, usual.ego_height)
        )
        yield STANDARD["tracks"], building.detections(head, tracks, with_ego=not is_usual)
