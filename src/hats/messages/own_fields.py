"""Arrays, stamps and unknown values in the fields of our own messages."""

import array
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hats.scene.tracks import NANOSECONDS


def stamp_of(message: Any) -> int:
    return message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec


def stamped(message: Any, stamp: int, frame: str = "") -> Any:
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(int(stamp), NANOSECONDS)
    message.header.frame_id = frame
    return message


def flat(values: ArrayLike, dtype: DTypeLike = np.float64) -> array.array:
    """rclpy takes an `array.array` as it is, and anything else item by item."""
    contiguous = np.ascontiguousarray(values, dtype)
    packed = array.array(contiguous.dtype.char)
    packed.frombytes(contiguous.reshape(-1).view(np.uint8).data)
    return packed


def fill_image(image: Any, pixels: NDArray, encoding: str) -> None:
    image.height, image.width = pixels.shape[:2]
    image.encoding, image.step = encoding, pixels[0].nbytes
    image.data = flat(np.ascontiguousarray(pixels).view(np.uint8), np.uint8)


def pixels_of(image: Any, dtype: DTypeLike, *channels: int) -> NDArray:
    return np.frombuffer(image.data, dtype).reshape(image.height, image.width, *channels)


def or_nan(value: float | None) -> float:
    return math.nan if value is None else float(value)


def or_none(value: float) -> float | None:
    return None if math.isnan(value) else value
