"""Images or depth, with calibration and TF, in; `Picture` or `InverseDepth` out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.depth.inverse_depth import InverseDepth
from hats.messages.inputs.calibration import Calibration
from hats.messages.inputs.depth import disparity_of, metres_of, refuse_empty, xyz_of
from hats.messages.inputs.depth_readings import DepthReading, Disparity, Distances, Points
from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.images import map_of, rgb_of
from hats.messages.inputs.serialization import decoded, frame_of, stamp_of
from hats.messages.inputs.topics import DISPARITY, POINTS
from hats.scene.camera import Picture
from hats.scene.errors import InputError
from hats.scene.input_settings import CameraInput, DepthInput
from hats.scene.poses import inverse, moved
from hats.scene.transforms import LONGEST_REACH


class CameraAssembler:
    """Messages may be CDR bytes. One that cannot be understood raises `InputError`; `warn` hears of what is assumed."""

    def __init__(self, settings: CameraInput, warn: Callable[[str], None], motion: EgoMotion | None = None) -> None:
        self.motion = motion or EgoMotion(settings, warn)
        self.calibration = Calibration(settings, warn, self.motion)
        self._limits, self._warn = settings, warn
        self._bits = 10

    def observe(self, role: str, type_name: str, message: Any) -> None:
        """`role` is camera_info, tf, tf_static or odom."""
        if role == "camera_info":
            self.calibration.observe(decoded(type_name, message))
        else:
            self.motion.observe(role, decoded(type_name, message))

    def picture(self, type_name: str, message: Any, topic: str = "", received: int = 0) -> Picture:
        """The topic's name says whether the image is rectified. `received` stands in for a missing stamp."""
        message = decoded(type_name, message)
        rgb = rgb_of(message, self._limits)
        if rgb.dtype != np.uint8:  # sensors of 10, 12 or 14 bits send them in 16, unscaled
            self._bits = max(self._bits, int(rgb.max()).bit_length())
            rgb = (rgb >> self._bits - 8).astype(np.uint8)
        camera = self.calibration.camera(rgb.shape[1], rgb.shape[0], frame_of(message.header))
        return Picture(stamp_of(message.header) or received, self.calibration.undistorted(rgb, topic), camera)

    def instance_ids(self, type_name: str, message: Any) -> NDArray[np.uint16]:
        """Known masks, in Cityscapes' coding."""
        ids = map_of(decoded(type_name, message), self._limits)
        if ids.dtype != np.uint16:
            raise InputError("masks must be a mono16 image")
        return ids


class DepthAssembler(CameraAssembler):
    def __init__(self, settings: DepthInput, warn: Callable[[str], None], motion: EgoMotion | None = None) -> None:
        super().__init__(settings, warn, motion)
        self._settings = settings

    def depth(self, type_name: str, message: Any, topic: str = "", received: int = 0) -> InverseDepth:
        """The topic's name says whether a plain image is disparity. Almost all invalid is an `InputError` too."""
        depth = self.reading(type_name, message, topic, received).inverse_depth()
        refuse_empty(depth)
        return depth

    def reading(self, type_name: str, message: Any, topic: str = "", received: int = 0) -> DepthReading:
        message = decoded(type_name, message)
        stamp = stamp_of(message.header) or received
        if type_name == POINTS:
            return self._points(stamp, message)
        if type_name == DISPARITY:
            return disparity_of(stamp, message, self._settings)
        values, holds = map_of(message, self._settings), self._settings.depth_image_holds
        (height, width), size = values.shape, self.calibration.size
        if holds == "depth" or (holds == "auto" and "disparity" not in topic.lower()):
            if size and abs(size[0] * height / (size[1] * width) - 1) > 0.02:
                raise InputError(
                    f"the {width}×{height} depth image is not registered to the camera's {size[0]}×{size[1]}"
                )
            if (frame := frame_of(message.header)) != self.motion.base and self.calibration.is_elsewhere(frame):
                raise InputError(f"the depth image is seen from {frame}, not from the camera; send a registered one")
            return Distances(stamp, metres_of(values, self._warn))
        if size is None:
            self._warn("a disparity image has come with no CameraInfo, so its focal length follows from camera_fov")
        return Disparity.coded(stamp, values, self.calibration.camera(width, height).fx, self._settings.stereo_baseline)

    def _points(self, stamp: int, message: Any) -> Points:
        frame, size = frame_of(message.header), self.calibration.size
        if size is None:
            raise InputError("points cannot be matched to the image without CameraInfo")
        pose = self.motion.mounting(frame)
        if pose is None:
            if (located := self.motion.locate(frame, stamp, LONGEST_REACH)) is None:
                raise InputError(f"no transform joins the points' frame {frame!r} to {self.motion.base}")
            pose = inverse(located[1]) @ located[0]
        return Points(stamp, moved(pose, xyz_of(message)).astype(np.float32), self.calibration.camera(*size))
