"""Each tracker's message, brought to one form."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.messages.inputs.ego_motion import pose_values
from hats.messages.inputs.serialization import decoded, frame_of, stamp_of
from hats.messages.inputs.topics import AUTOWARE, AUTOWARE_AUTO, DETECTIONS, MARKERS
from hats.scene.errors import InputError
from hats.scene.poses import level_pose, pose_from, quaternion_of
from hats.scene.tracks import NANOSECONDS

_AUTOWARE_LABELS = (
    "unknown", "car", "truck", "bus", "trailer", "motorcycle", "bicycle", "pedestrian", "animal", "hazard",
)  # fmt: skip
_DRIVABLE = (10, 11)  # Autoware's labels for what a car passes over or under, such as a leaf or a bridge
_CYLINDER, _POLYGON = 1, 2
_SOLID_MARKERS, _TEXT_MARKER, _ADD = (1, 3), 9, 0  # cubes and cylinders
_NUSCENES_COLOURS = {
    colour: label
    for label, colours in {
        "car": "ff9e00 ffd700", "truck": "ff6347 ff5300", "bus": "ff7f50 ff4500", "trailer": "ff8c00",
        "bicycle": "dc143c", "motorcycle": "ff3d63", "barrier": "708090", "traffic_cone": "2f4f4f",
        "pedestrian": "0000e6 87ceeb 8a2be2 f08080 db7093 000080 6495ed", "other": "4682b4 e99646 696969 d2691e bc8f8f",
    }.items()
    for colour in colours.split()
}  # fmt: skip
"""The colours in which nuScenes' devkit, and so its converters, draw each class."""


@dataclass(frozen=True)
class Boxes:
    stamp: int  # 0 if the message has none
    frame: str
    ids: list[str]
    labels: list[str]
    rows: NDArray[np.float64]  # (N, 10): centre, quaternion and size
    only_clears: bool = False  # deletes markers, perhaps to make way for those of the next message


def boxes_of(type_name: str, message: Any) -> Boxes:
    """`message` is rclpy's, a bag's, or CDR bytes."""
    if type_name == DETECTIONS and isinstance(message, bytes | memoryview) and message[:2] == b"\0\1":
        return _from_detection_bytes(bytes(message))
    adapters = {
        DETECTIONS: _from_detections,
        AUTOWARE: _from_autoware,
        AUTOWARE_AUTO: _from_autoware,
        MARKERS: _from_markers,
    }
    if type_name not in adapters:
        raise InputError(f"boxes cannot come as {type_name}; send one of {', '.join(adapters)}")
    return adapters[type_name](decoded(type_name, message))


def _row(pose: Any, size: Any) -> tuple[float, ...]:
    return *pose_values(pose.position, pose.orientation), size.x, size.y, size.z


def _rows(rows: list[tuple[float, ...]]) -> NDArray[np.float64]:
    return np.array(rows, np.float64).reshape(-1, 10)


def _from_detections(message: Any) -> Boxes:
    detections = message.detections
    if detections and not hasattr(detections[0], "id"):
        raise InputError("these are ROS 1 detections, which have no track ids; run a tracker on them")
    headers = [message.header, *(each.header for each in detections)]  # some trackers fill in only the latter
    labels = [
        max((result.hypothesis for result in each.results), key=lambda guess: guess.score).class_id
        if each.results
        else ""
        for each in detections
    ]
    rows = _rows([_row(each.bbox.center, each.bbox.size) for each in detections])
    stamp, frame = next(filter(None, map(stamp_of, headers)), 0), next(filter(None, map(frame_of, headers)), "")
    return Boxes(stamp, frame, [each.id for each in detections], labels, rows)


_HEADER, _COUNT, _SCORE = (struct.Struct(layout).unpack_from for layout in ("<iII", "<I", "<d"))
_HYPOTHESIS_BYTES, _BOX_BYTES = 8 * (1 + 7 + 36), 8 * 10


def _from_detection_bytes(data: bytes) -> Boxes:
    """The same from little-endian CDR, several times faster for building no objects.

    A number is aligned to its size, counted from the fourth byte, and a text's length includes its closing zero.
    """
    ids, labels, boxes = [], [], []
    try:
        seconds, nanoseconds, length = _HEADER(data, 4)
        stamp, frame = seconds * NANOSECONDS + nanoseconds, data[16 : 15 + length]
        at = 16 + length + 3 & ~3
        (count,), at = _COUNT(data, at), at + 4
        for _ in range(count):
            seconds, nanoseconds, length = _HEADER(data, at)
            stamp, frame = stamp or seconds * NANOSECONDS + nanoseconds, frame or data[at + 12 : at + 11 + length]
            at = at + 12 + length + 3 & ~3
            (results,), at = _COUNT(data, at), at + 4
            label, best = b"", None
            for _ in range(results):
                (length,) = _COUNT(data, at)
                scored = (at + length + 7 & ~7) + 4
                (score,) = _SCORE(data, scored)
                if best is None or score > best:
                    label, best = data[at + 4 : at + 3 + length], score
                at = scored + _HYPOTHESIS_BYTES
            at = (at + 3 & ~7) + 4 + _BOX_BYTES
            (length,) = _COUNT(data, at)
            boxes.append(data[at - _BOX_BYTES : at])
            ids.append(data[at + 4 : at + 3 + length].decode())
            labels.append(label.decode())
            at = at + 4 + length + 3 & ~3
        if abs(at - len(data)) > 3:
            raise ValueError
        return Boxes(
            stamp, frame.decode().lstrip("/"), ids, labels, np.frombuffer(b"".join(boxes), "<f8").reshape(-1, 10)
        )
    except (struct.error, ValueError):
        raise InputError(f"a {DETECTIONS} is damaged, or was written with another definition of that type") from None


def _from_autoware(message: Any) -> Boxes:
    ids, labels, rows = [], [], []
    for each in message.objects:
        label = max(each.classification, key=lambda guess: guess.probability).label if each.classification else 0
        if label in _DRIVABLE:
            continue
        row = _row(each.kinematics.pose_with_covariance.pose, each.shape.dimensions)
        if each.shape.type == _CYLINDER:
            row = (*row[:8], row[7], row[9])
        elif each.shape.type == _POLYGON and each.shape.footprint.points:
            row = _around(np.array([(point.x, point.y) for point in each.shape.footprint.points]), row)
        ids.append(bytes(each.object_id.uuid).hex())
        labels.append(_AUTOWARE_LABELS[label] if label < len(_AUTOWARE_LABELS) else str(label))
        rows.append(row)
    return Boxes(stamp_of(message.header), frame_of(message.header), ids, labels, _rows(rows))


def _around(footprint: NDArray[np.float64], row: tuple[float, ...]) -> tuple[float, ...]:
    """The smallest box round a footprint in the object's frame. An unturned one round a wall may cover the road."""
    corners = footprint[:, 0] + 1j * footprint[:, 1]
    if not np.isfinite(corners).all():
        return row
    edges = np.diff(corners, append=corners[0])[:: 1 + len(corners) // 64]
    angles = (np.angle(edges) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    turned = corners * np.exp(-1j * angles)[:, None]
    low, high = (end(turned.real, axis=1) + 1j * end(turned.imag, axis=1) for end in (np.min, np.max))
    best = ((high - low).real * (high - low).imag).argmin()
    centre, size = (low[best] + high[best]) / 2 * np.exp(1j * angles[best]), high[best] - low[best]
    try:
        own = pose_from(row[:3], row[3:7] if any(row[3:7]) else (0, 0, 0, 1))
        pose = own @ level_pose(centre.real, centre.imag, 0.0, angles[best])
    except InputError:
        return row
    return *pose[:3, 3], *quaternion_of(pose), max(size.real, 0.05), max(size.imag, 0.05), row[9]


def solid_markers(message: Any) -> list[Any]:
    return [marker for marker in message.markers if marker.action == _ADD and marker.type in _SOLID_MARKERS]


def _from_markers(message: Any) -> Boxes:
    """A marker's class is in its text, a text marker of the same id, its namespace, or else its colour."""
    solids = solid_markers(message)
    if not solids:
        stamp = max((stamp_of(marker.header) for marker in message.markers), default=0)
        return Boxes(stamp, "", [], [], _rows([]), any(marker.action != _ADD for marker in message.markers))
    if len({frame_of(marker.header) for marker in solids}) > 1:
        raise InputError("the markers of one message are in different frames")
    captions = {marker.id: marker.text for marker in message.markers if marker.type == _TEXT_MARKER}
    labels = []
    for marker in solids:
        channels = (marker.color.r, marker.color.g, marker.color.b)
        colour = "".join(f"{round(255 * value) if 0 <= value <= 1 else 0:02x}" for value in channels)
        words = (marker.text, *captions.get(marker.id, "").split()[:2], marker.ns)
        labels.append("\n".join([*words, _NUSCENES_COLOURS.get(colour, f"rgb{colour}")]))
    ids = [f"{marker.ns}/{marker.id}" if marker.ns else str(marker.id) for marker in solids]
    rows = _rows([_row(marker.pose, marker.scale) for marker in solids])
    return Boxes(max(stamp_of(marker.header) for marker in solids), frame_of(solids[0].header), ids, labels, rows)
