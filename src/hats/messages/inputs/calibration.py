"""The camera model from `CameraInfo` and TF, and the undistortion that makes an image fit it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.serialization import field, frame_of
from hats.scene.camera import OPTICAL_AXES, Camera
from hats.scene.errors import InputError
from hats.scene.input_settings import CameraInput
from hats.scene.poses import Pose

ASSUMED_FRAME = "camera_assumed"
"""The frame under which a replay sends a camera that was only guessed."""

_FISHEYE = ("equidistant", "fisheye", "kannala_brandt")
_PINHOLE = ("plumb_bob", "rational_polynomial", "")
_LOWEST_CAMERA = 0.1  # m


class _Lens(NamedTuple):
    """Intrinsics are fx, fy, cx and cy, in an image of `size`."""

    size: tuple[int, int]
    raw: tuple[float, ...]
    rectified: tuple[float, ...]
    rotation: tuple[float, ...]
    model: str
    distortion: tuple[float, ...]

    def camera(self, intrinsics: tuple[float, ...], width: int, height: int) -> Camera:
        fx, fy, cx, cy = intrinsics
        stated = self.size if min(self.size) else (width, height)
        return Camera(*stated, fx, fy, cx, cy, np.eye(4)).resized(width, height)


def _lens(info: Any) -> _Lens:
    k, p, r, d = (np.array(field(info, name), float).ravel() for name in "kprd")
    if k.size != 9 or not np.isfinite([*k, *d]).all() or not (1 <= k[0] < 1e6 and 1 <= k[4] < 1e6):
        raise InputError("CameraInfo has no focal length: the camera is not calibrated")
    raw = k[[0, 4, 2, 5]]
    rectified = p[[0, 5, 2, 6]] if p.size == 12 and np.isfinite(p).all() and min(p[0], p[5]) >= 1 else raw
    is_rotation = (
        r.size == 9
        and np.abs(r).max() <= 1.001
        and np.allclose(r.reshape(3, 3) @ r.reshape(3, 3).T, np.eye(3), atol=1e-3)
    )
    size, corner = (info.width, info.height), (0, 0)
    if (roi := getattr(info, "roi", None)) and roi.width and roi.height:
        size, corner = (roi.width, roi.height), (roi.x_offset, roi.y_offset)
    raw, rectified = raw - (0, 0, *corner), rectified - (0, 0, *corner)
    rotation = r if is_rotation else np.eye(3).ravel()
    return _Lens(size, tuple(raw), tuple(rectified), tuple(rotation), info.distortion_model.lower(), tuple(d))


@lru_cache(maxsize=2)
def _undistortion(lens: _Lens, width: int, height: int) -> tuple[NDArray, NDArray] | None:
    """OpenCV's maps from the undistorted image to the raw one, or None where they are the same."""
    rotation, distortion = np.reshape(lens.rotation, (3, 3)), np.array(lens.distortion)
    fisheye = lens.model in _FISHEYE
    if not (fisheye or distortion.any()) and lens.raw == lens.rectified and np.allclose(rotation, np.eye(3), atol=1e-5):
        return None
    if distortion.any() and lens.model not in _FISHEYE + _PINHOLE:
        raise InputError(f"CameraInfo's distortion model {lens.model!r} is unknown; rectify the image first")
    raw, rectified = (
        np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        for camera in (lens.camera(intrinsics, width, height) for intrinsics in (lens.raw, lens.rectified))
    )
    make, terms = (cv2.fisheye.initUndistortRectifyMap, 4) if fisheye else (cv2.initUndistortRectifyMap, 14)
    return make(raw, np.pad(distortion, (0, terms))[:terms], rotation, rectified, (width, height), cv2.CV_16SC2)


class Calibration:
    def __init__(self, settings: CameraInput, warn: Callable[[str], None], motion: EgoMotion) -> None:
        self._settings, self._warn, self._motion = settings, warn, motion
        self._lens: _Lens | None = None
        self._frame = ""

    def observe(self, info: Any) -> None:
        self._frame = frame_of(info.header)
        lens = _lens(info)
        self._settings.refuse_large(*lens.size)
        self._lens = lens

    @property
    def size(self) -> tuple[int, int] | None:
        """The image's width and height, as `CameraInfo` states them."""
        return self._lens.size if self._lens and min(self._lens.size) else None

    def is_elsewhere(self, frame: str) -> bool:
        """Whether TF puts a frame in another place than the camera, as it does a second imager's."""
        own, other = (self._motion.transforms.mounting(self._motion.base, each) for each in (self._frame, frame))
        return own is not None and other is not None and np.abs(own[:3, 3] - other[:3, 3]).max() > 0.005

    def camera(self, width: int, height: int, frame: str = "") -> Camera:
        """The model of the undistorted image. Whatever `CameraInfo` and TF leave out comes from the parameters."""
        frame = self._frame or frame
        camera = self._settings.camera(width, height)
        pose = self._pose(frame)
        if self.size and abs(self.size[0] * height / (self.size[1] * width) - 1) > 0.02:
            self._warn(
                f"CameraInfo is for {self.size[0]}×{self.size[1]}, not the {width}×{height} image, taken as scaled"
            )
        if self._lens:
            camera = replace(self._lens.camera(self._lens.rectified, width, height), pose=camera.pose)
        known = self._lens is not None and pose is not None and frame != ASSUMED_FRAME
        return replace(camera, pose=camera.pose if pose is None else pose, calibrated=known)

    def _pose(self, frame: str) -> Pose | None:
        pose = self._motion.transforms.mounting(self._motion.base, frame) if frame != self._motion.base else None
        if pose is None:
            return None
        if pose[2, 2] > 0.7:  # an optical axis that points at the sky is a body frame's z
            self._warn(f"the camera's frame {frame} has x forward, unlike an optical frame, and is turned to fit")
            pose[:3, :3] = pose[:3, :3] @ OPTICAL_AXES
        if pose[2, 3] < _LOWEST_CAMERA:
            self._warn(
                f"TF puts {frame} no higher than {self._motion.base}, which should be on the ground; camera_z is used"
            )
            pose[2, 3] = self._settings.camera_z
        return pose

    def undistorted(self, rgb: NDArray[np.uint8], topic: str) -> NDArray[np.uint8]:
        choice = self._settings.undistort
        if self._lens is None or choice == "never" or (choice == "auto" and "rect" in topic.lower()):
            return rgb
        maps = _undistortion(self._lens, *rgb.shape[1::-1])
        return rgb if maps is None else np.asarray(cv2.remap(rgb, *maps, cv2.INTER_LINEAR), np.uint8)
