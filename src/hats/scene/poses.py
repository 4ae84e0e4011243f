"""Rigid poses as 4×4 matrices. Quaternions are x, y, z, w, as in ROS."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hats.scene.errors import InputError

Pose = NDArray[np.float64]


def refuse_unsound(position: Sequence[float], quaternion: Sequence[float]) -> None:
    if not (1e-3 < math.hypot(*quaternion) < 1e3 and math.hypot(*position) < 1e9):
        raise InputError("a pose holds NaN, or its quaternion is zero")


def pose_from(position: Sequence[float], quaternion: Sequence[float]) -> Pose:
    refuse_unsound(position, quaternion)
    x, y, z, w = quaternion
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), position[0]],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), position[1]],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), position[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def level_pose(x: float, y: float, z: float, yaw: float) -> Pose:
    return pose_from((x, y, z), about_z(yaw))


def about_z(yaw: float) -> tuple[float, float, float, float]:
    return 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)


def inverse(pose: Pose) -> Pose:
    result = np.eye(4)
    result[:3, :3] = pose[:3, :3].T
    result[:3, 3] = -pose[:3, 3] @ pose[:3, :3]
    return result


def moved(pose: Pose, points: NDArray) -> NDArray[np.float64]:
    """(..., 3) points of the pose's own frame, in its parent frame."""
    return points @ pose[:3, :3].T + pose[:3, 3]


def yaw_of(pose: Pose) -> float:
    return math.atan2(pose[1, 0], pose[0, 0])


def quaternion_of(pose: Pose) -> tuple[float, float, float, float]:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = pose[:3, :3]
    products = np.array(  # four times the quaternion's outer product, whose largest row is the best conditioned
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    row = products[products.diagonal().argmax()]
    x, y, z, w = (row / np.linalg.norm(row)).tolist()
    return x, y, z, w


def forward_axes(quaternions: NDArray[np.float64]) -> NDArray[np.float64]:
    """(N, 3) directions of the x axes of (N, 4) rotations, not normalised. A quaternion of zeros looks along +x."""
    x, y, z, w = quaternions.T
    unset = ~quaternions.any(axis=1)
    return np.stack([w * w + x * x - y * y - z * z + unset, 2 * (x * y + z * w), 2 * (x * z - y * w)], axis=1)
