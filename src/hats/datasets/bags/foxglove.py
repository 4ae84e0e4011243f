"""Foxglove's schemas, given the field names of the ROS messages that say the same."""

from collections.abc import Callable
from types import SimpleNamespace as Fields
from typing import Any

from hats.messages.inputs.serialization import field
from hats.messages.inputs.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, MARKERS, POINTS, TF

_CUBE, _CYLINDER = 1, 3


def _header(message: Any, frame: str | None = None) -> Fields:
    time = message.timestamp
    stamp = Fields(sec=time.seconds, nanosec=time.nanos) if hasattr(time, "nanos") else time
    return Fields(stamp=stamp, frame_id=message.frame_id if frame is None else frame)


def _transforms(transforms: Any) -> Fields:
    return Fields(
        transforms=[
            Fields(header=_header(each, each.parent_frame_id), child_frame_id=each.child_frame_id, transform=each)
            for each in transforms
        ]
    )


def _markers(update: Any) -> Fields:
    markers = []
    for entity in update.entities:
        about = {pair.key.lower(): pair.value for pair in entity.metadata}
        label = about.get("category") or about.get("class") or about.get("label", "")
        shared = {"header": _header(entity), "ns": "", "id": entity.id, "action": 0, "text": label}
        solids = [(_CUBE, cube) for cube in entity.cubes] + [(_CYLINDER, cylinder) for cylinder in entity.cylinders]
        markers += [Fields(type=kind, pose=s.pose, scale=s.size, color=s.color, **shared) for kind, s in solids[:1]]
    return Fields(markers=markers)


def _camera_info(message: Any) -> Fields:
    matrices = {name: list(field(message, name)) for name in "dkrp"}
    size = {"width": message.width, "height": message.height}
    return Fields(header=_header(message), distortion_model=message.distortion_model, **size, **matrices)


def _image(message: Any) -> Fields:
    same = {name: getattr(message, name) for name in ("width", "height", "encoding", "step", "data")}
    return Fields(header=_header(message), is_bigendian=False, **same)


def _cloud(message: Any) -> Fields:
    fields = [Fields(name=each.name, offset=each.offset, datatype=each.type) for each in message.fields]  # floats agree
    shape = {"height": 1, "width": len(message.data) // max(message.point_stride, 1), "row_step": 0}
    return Fields(
        header=_header(message),
        fields=fields,
        is_bigendian=False,
        point_step=message.point_stride,
        data=message.data,
        **shape,
    )


AS_ROS: dict[str, tuple[str, Callable[[Any], Fields]]] = {
    "FrameTransform": (TF, lambda message: _transforms([message])),
    "FrameTransforms": (TF, lambda message: _transforms(message.transforms)),
    "SceneUpdate": (MARKERS, _markers),
    "CameraCalibration": (CAMERA_INFO, _camera_info),
    "RawImage": (IMAGE, _image),
    "CompressedImage": (COMPRESSED_IMAGE, lambda m: Fields(header=_header(m), format=m.format, data=m.data)),
    "PointCloud": (POINTS, _cloud),
}
"""By a schema's name without its package: the ROS type, and the conversion."""
