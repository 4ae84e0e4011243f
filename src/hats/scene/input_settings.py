"""The parameters of everything that comes in."""

from dataclasses import dataclass

from hats.scene.box_intake import BoxSettings
from hats.scene.camera import CameraGuess
from hats.scene.errors import InputError
from hats.scene.settings import Settings, setting
from hats.scene.tracks import EgoBody

_LONGEST_SIDE = 32_000  # pixels; about where OpenCV stops


@dataclass(frozen=True)
class Frames(Settings):
    """The frames of the vehicle and of the world."""

    base_frame: str = setting("base_link", "The vehicle's frame: on the ground, with x forward")
    world_frame: str = setting("", "A frame fixed to the ground; empty takes the boxes', odometry's or TF's")


@dataclass(frozen=True)
class TracksInput(Frames, BoxSettings, EgoBody):
    """From boxes and ego motion to `Tracks`."""


@dataclass(frozen=True)
class CameraInput(Frames, CameraGuess):
    """From images and their calibration to a `Picture`."""

    max_megapixels: float = setting(64.0, "A larger image is refused before it is decoded", "", (0.1, 150.0))
    undistort: str = setting(
        "auto", "Whether to undo CameraInfo's distortion; auto does unless the topic is named rect", "", None,
        ("auto", "always", "never"),
    )  # fmt: skip

    def refuse_large(self, width: int, height: int) -> None:
        if max(width, height) > _LONGEST_SIDE:
            raise InputError(f"an image of {width}×{height} is over the limit of {_LONGEST_SIDE} pixels a side")
        if width * height > self.max_megapixels * 1e6:
            raise InputError(
                f"an image of {width}×{height} is over the limit of {self.max_megapixels:g} max_megapixels"
            )


@dataclass(frozen=True)
class DepthInput(CameraInput):
    """From disparity, a depth image or points to `InverseDepth`."""

    depth_image_holds: str = setting(
        "auto", "What a plain image on the depth topic holds; auto goes by whether the topic is named disparity", "",
        None, ("auto", "depth", "disparity"),
    )  # fmt: skip
    stereo_baseline: float = setting(0.22, "For a 16-bit disparity image; the default is Cityscapes'", "m", (0.01, 5.0))


@dataclass(frozen=True)
class BagTopics(Settings):
    """Which topics of a bag to read. An empty name is found by type, and `none` leaves that input out."""

    tracks_topic: str = setting("", "Tracked boxes")
    odom_topic: str = setting("", "Odometry")
    image_topic: str = setting("", "The front camera's images, raw or compressed")
    camera_info_topic: str = setting("", "The front camera's calibration")
    depth_topic: str = setting("", "Disparity, a depth image or a point cloud")


@dataclass(frozen=True)
class DriveSettings(BagTopics, TracksInput, DepthInput):
    """Everything that reading a drive can need."""
