"""Decoding JPEG, PNG and their like, with the size checked first."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hats.scene.errors import InputError
from hats.scene.input_settings import CameraInput

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")


def decode(data: bytes | memoryview, limits: CameraInput, flags: int, what: str) -> NDArray:
    """`flags` are OpenCV's. Pillow reads only the header, which OpenCV cannot do."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(io.BytesIO(data), formats=_FORMATS) as header:
                limits.refuse_large(*header.size)
                header.verify()  # PNG's checksums: libpng would print its own complaint
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None
    except Image.DecompressionBombError:
        raise InputError(f"{what} has far more pixels than max_megapixels allows") from None
    except (OSError, ValueError, SyntaxError, IndexError, cv2.error):
        pixels = None
    if pixels is None:
        raise InputError(f"{what} is damaged, or is not a JPEG, PNG, BMP, TIFF or WebP image")
    return pixels


def read_stored(path: Path, limits: CameraInput, flags: int = cv2.IMREAD_UNCHANGED) -> NDArray:
    """The values as they are stored, such as a 16-bit map's."""
    try:
        return decode(path.read_bytes(), limits, flags, str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def read_rgb(path: Path, limits: CameraInput) -> NDArray[np.uint8]:
    """A photo, turned as its EXIF data says."""
    return np.asarray(cv2.cvtColor(read_stored(path, limits, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB), np.uint8)
