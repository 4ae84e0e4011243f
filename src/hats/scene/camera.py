"""A pinhole camera on the vehicle, and the pictures that it takes."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hats.scene.settings import Settings, setting

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
"""Turns an optical frame's vector (x right, y down, z forward) into a body frame's (x forward, y left, z up)."""


def mounted_at(x: float, y: float, z: float, roll: float = 0, pitch: float = 0, yaw: float = 0) -> NDArray[np.float64]:
    """The optical frame's pose in `base_link`, from a mounting with x forward. A positive pitch looks down."""
    cr, cp, cy = np.cos([roll, pitch, yaw])
    sr, sp, sy = np.sin([roll, pitch, yaw])
    about_x = np.array([[1, 0, 0], [0, cr, -sr], [0, sr, cr]])
    about_y = np.array([[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]])
    about_z = np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]])
    pose = np.eye(4)
    pose[:3, :3] = about_z @ about_y @ about_x @ OPTICAL_AXES
    pose[:3, 3] = x, y, z
    return pose


@dataclass(frozen=True, eq=False)
class Camera:
    """Intrinsics in pixels of an undistorted image, and the pose in `base_link`, whose z = 0 is the ground."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    pose: NDArray[np.float64]  # (4, 4), optical frame to base_link
    calibrated: bool = True  # False where any of it is a guess

    def resized(self, width: int, height: int) -> "Camera":
        """The same camera for the image scaled to this size."""
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return replace(self, width=width, height=height, fx=self.fx * across, fy=self.fy * down, cx=cx, cy=cy)

    @property
    def ray_steps(self) -> NDArray[np.float64]:
        """(3, 3): how a ray changes with a column and with a row, and the ray of pixel (0, 0)."""
        unlens = [[1 / self.fx, 0, 0], [0, 1 / self.fy, 0], [-self.cx / self.fx, -self.cy / self.fy, 1]]
        return np.array(unlens) @ self.pose[:3, :3].T

    @property
    def projection(self) -> NDArray[np.float64]:
        """(3, 3): from a direction in `base_link` to its pixel's column, row and 1, each times its depth."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]]) @ self.pose[:3, :3].T

    def rays(self, u: NDArray, v: NDArray) -> NDArray[np.float64]:
        """(..., 3) directions in `base_link` through these pixels, one metre deep along the optical axis."""
        across, down, first = self.ray_steps
        return np.multiply.outer(u, across) + np.multiply.outer(v, down) + first

    def project(self, points: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """(..., 2) pixels and (...) depths of points in `base_link`. A pixel means nothing unless its depth is > 0."""
        optical = (points - self.pose[:3, 3]) @ self.pose[:3, :3]
        depth = optical[..., 2]
        on_plane = optical[..., :2] / np.maximum(depth, 1e-6)[..., None]
        return on_plane * (self.fx, self.fy) + (self.cx, self.cy), depth


@dataclass(frozen=True)
class CameraGuess(Settings):
    """What is assumed of a camera that has no calibration or no transform."""

    camera_fov: float = setting(60.0, "Horizontal field of view, without CameraInfo", "degrees", (10.0, 170.0))
    camera_x: float = setting(1.7, "How far the camera is ahead of base_link, without TF", "m", (-15.0, 15.0))
    camera_y: float = setting(0.0, "How far the camera is left of base_link, without TF", "m", (-3.0, 3.0))
    camera_z: float = setting(1.3, "The camera's height above the ground, without TF", "m", (0.1, 6.0))
    camera_pitch: float = setting(0.02, "How far the camera looks down, without TF", "rad", (-0.8, 0.8))

    def camera(self, width: int, height: int) -> Camera:
        focal = width / 2 / math.tan(math.radians(self.camera_fov) / 2)
        pose = mounted_at(self.camera_x, self.camera_y, self.camera_z, pitch=self.camera_pitch)
        return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, pose, calibrated=False)


@dataclass(frozen=True)
class Picture:
    """One undistorted camera frame."""

    stamp: int  # nanoseconds
    rgb: NDArray[np.uint8]  # (height, width, 3)
    camera: Camera  # of this size
    name: str = ""  # for files written about it, such as zurich_000001_000019
