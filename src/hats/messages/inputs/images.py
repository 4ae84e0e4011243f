"""The pixels of `Image` and `CompressedImage` messages."""

import re
import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.scene.errors import InputError
from hats.scene.image_files import decode
from hats.scene.input_settings import CameraInput

_COLOURS = {  # the number of channels, and the conversion to RGB
    "rgb": (3, None), "bgr": (3, cv2.COLOR_BGR2RGB), "rgba": (4, cv2.COLOR_RGBA2RGB), "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # OpenCV names a Bayer pattern by its second row, and ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB), "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB), "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY), "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "nv12": (1, cv2.COLOR_YUV2RGB_NV12), "nv21": (1, cv2.COLOR_YUV2RGB_NV21),
}  # fmt: skip
_SAME_AS = {
    "yuv422": "uyvy", "yuv422_yuy2": "yuyv", "8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16",
    "16uc3": "bgr16",
}  # fmt: skip
_MAP_TYPES = {"mono16": "u2", "16uc1": "u2", "32fc1": "f4", "64fc1": "f8"}


def _pixels(message: Any, kind: str, channels: int, limits: CameraInput, rows: int) -> NDArray:
    """(rows, width, channels) values, without the padding of the rows."""
    limits.refuse_large(message.width, message.height)
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    data, used = np.frombuffer(message.data, np.uint8), message.width * channels * dtype.itemsize
    step = message.step or used
    if min(rows, used) < 1 or step < used or len(data) < step * (rows - 1) + used:
        raise InputError(
            f"a {message.encoding} image of {message.width}×{message.height} with a step of {message.step} "
            f"cannot be {len(data)} bytes"
        )
    strides = step, channels * dtype.itemsize, dtype.itemsize
    return np.ascontiguousarray(np.ndarray((rows, message.width, channels), dtype, data, strides=strides), kind)


def rgb_of(message: Any, limits: CameraInput) -> NDArray:
    """(H, W, 3) of 8 or 16 bits, as the camera sends them. It may share the message's memory."""
    if hasattr(message, "format"):
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
        pixels = decode(memoryview(message.data), limits, flags, f"a compressed image of format {message.format!r}")
        source, _, stored = message.format.lower().partition(";")
        if pixels.dtype.kind != "u":
            raise InputError("a compressed image holds floating-point values, not colours")
        if mosaic := _COLOURS.get(source.rstrip("0123456789")) if source.startswith("bayer") else None:
            return cv2.cvtColor(np.ascontiguousarray(pixels[..., 0]), mosaic[1] or 0)
        return pixels if "compressed rgb" in stored else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    encoding = _SAME_AS.get(message.encoding.lower(), message.encoding.lower())
    name = re.sub("(8|16)$", "", encoding)
    if name not in _COLOURS:
        raise InputError(
            f"the image encoding {message.encoding!r} is not a camera's; send rgb8, bgr8, mono8, Bayer or YUV"
        )
    channels, conversion = _COLOURS[name]
    rows = message.height * 3 // 2 if name.startswith("nv") else message.height
    pixels = _pixels(message, "u2" if encoding.endswith("16") else "u1", channels, limits, rows)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error:
        raise InputError(f"a {message.encoding} image cannot be {message.width}×{message.height}") from None


def holds_depth(message: Any) -> bool:
    """Whether an image's encoding is one for measurements. `mono16` may also be a camera's."""
    encoding = message.format.partition(";")[0] if hasattr(message, "format") else message.encoding
    return encoding.lower() in _MAP_TYPES


def map_of(message: Any, limits: CameraInput) -> NDArray:
    """(H, W) values of a depth, disparity or id image: uint16 or floats."""
    if hasattr(message, "format"):
        return _compressed_map(message, limits)
    if not holds_depth(message):
        raise InputError(f"the encoding {message.encoding!r} holds no measurements; send 16UC1 or 32FC1")
    return _pixels(message, _MAP_TYPES[message.encoding.lower()], 1, limits, message.height)[..., 0]


def _compressed_map(message: Any, limits: CameraInput) -> NDArray:
    """A plain PNG, or image_transport's compressedDepth: 12 bytes of parameters, and then a PNG."""
    data, skip = memoryview(message.data), 12 if "compressedDepth" in message.format else 0
    values = decode(data[skip:], limits, cv2.IMREAD_UNCHANGED, f"a depth image of format {message.format!r}")
    if values.ndim != 2 or values.dtype == np.uint8:
        raise InputError(f"a depth image of format {message.format!r} is not one channel of 16 bits")
    if skip and message.format.upper().startswith("32FC1"):  # stored as quantised inverse depth
        _, scale, shift = struct.unpack_from("<iff", data)
        with np.errstate(all="ignore"):
            return np.where(values > 0, scale / (values.astype(np.float32) - shift), 0)
    return values
