"""The measurements in `DisparityImage`, depth images and `PointCloud2`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.depth.inverse_depth import InverseDepth
from hats.messages.inputs.depth_readings import Disparity
from hats.messages.inputs.images import map_of
from hats.messages.inputs.serialization import field
from hats.scene.errors import InputError
from hats.scene.input_settings import CameraInput

_LEAST_VALID = {"stereo": 0.03, "depth_image": 0.03, "points": 0.0005}
_POINT_TYPES = {7: "f4", 8: "f8"}
_MOST_POINTS = 10_000_000
_SAMPLE = np.s_[::8, ::8]


def disparity_of(stamp: int, message: Any, limits: CameraInput) -> Disparity:
    focal, baseline = abs(message.f), abs(field(message, "t"))
    if not (1 <= focal < 1e6 and 1e-3 < baseline < 20):
        raise InputError(f"DisparityImage has f = {focal:g} and t = {baseline:g}; they must be pixels and metres")
    pixels = map_of(message.image, limits)
    if pixels.dtype.kind != "f":
        raise InputError(f"DisparityImage holds {message.image.encoding}, and must hold 32FC1")
    sample = pixels[_SAMPLE][np.isfinite(pixels[_SAMPLE])]
    negative = sample[sample < 0]
    # A ZED's disparities are negative. stereo_image_proc's holes are too, but they all have one value.
    if negative.size > (sample > 0).sum() and (
        negative.min() < negative.max() or negative[0] != message.min_disparity - 1
    ):
        pixels = -pixels
    elif 0 < message.min_disparity < message.max_disparity:
        pixels = np.where(pixels >= message.min_disparity, pixels, 0)
    return Disparity(stamp, pixels, focal, baseline)


def metres_of(values: NDArray, warn: Callable[[str], None]) -> NDArray[np.float32]:
    """REP-118: whole numbers are millimetres, and floats are metres."""
    if values.dtype == np.uint16:
        return np.where(values == 0xFFFF, 0, values).astype(np.float32) / 1000  # the top value means out of range
    sample = values[_SAMPLE][(values[_SAMPLE] > 0) & np.isfinite(values[_SAMPLE])]
    if sample.size and np.quantile(sample, 0.02) > 300:
        warn("a floating-point depth image has nothing nearer than 300, so it is taken as millimetres")
        return values / 1000
    return values


def xyz_of(cloud: Any) -> NDArray[np.float64]:
    """(N, 3) finite points, in the cloud's own frame."""
    if cloud.width * cloud.height > _MOST_POINTS:
        raise InputError(f"a cloud of {cloud.width * cloud.height} points is over the limit of {_MOST_POINTS}")
    fields = {each.name: each for each in cloud.fields}
    if not all(axis in fields and fields[axis].datatype in _POINT_TYPES for axis in "xyz"):
        raise InputError(f"the cloud has no floating-point x, y and z among its fields: {', '.join(fields)}")
    if not cloud.width * cloud.height:
        return np.empty((0, 3))
    order, data = ">" if cloud.is_bigendian else "<", np.frombuffer(cloud.data, np.uint8)
    shape, strides = (cloud.height, cloud.width), (cloud.row_step or cloud.width * cloud.point_step, cloud.point_step)
    try:
        axes: list[NDArray] = [
            np.ndarray(shape, order + _POINT_TYPES[fields[axis].datatype], data, fields[axis].offset, strides)
            for axis in "xyz"
        ]
    except (TypeError, ValueError):
        raise InputError("a cloud has fewer bytes than its width, height and steps call for") from None
    with np.errstate(invalid="ignore"):
        xyz = np.stack(axes, axis=-1, dtype=np.float64).reshape(-1, 3)
    return xyz[(np.abs(xyz) < 1e8).all(axis=1)]


def refuse_empty(depth: InverseDepth) -> None:
    if np.count_nonzero(depth.values) < _LEAST_VALID[depth.source] * max(depth.values.size, 1):
        if depth.source == "points":
            raise InputError("almost none of the points fall in the camera's view: check the two transforms")
        raise InputError("depth is almost all invalid: check the sensor, its calibration and its units")
