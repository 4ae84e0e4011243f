import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hats.scene.poses import about_z, forward_axes, inverse, pose_from, quaternion_of, yaw_of
from hats.scene.transforms import LONGEST_REACH, TransformBuffer

MS = 1_000_000


def driving(*samples):
    buffer = TransformBuffer()
    for milliseconds, x, yaw in samples:
        buffer.add("odom", "base_link", milliseconds * MS, (x, 0, 0, *about_z(yaw)))
    return buffer


@given(st.tuples(*[st.floats(-np.pi, np.pi)] * 3))
def test_rotations_agree_with_scipy(angles):
    rotation = Rotation.from_euler("xyz", angles)
    pose = pose_from((1, 2, 3), rotation.as_quat())
    np.testing.assert_allclose(pose[:3, :3], rotation.as_matrix(), atol=1e-12)
    np.testing.assert_allclose(forward_axes(rotation.as_quat()[None])[0], pose[:3, 0], atol=1e-12)
    np.testing.assert_allclose(pose_from((1, 2, 3), quaternion_of(pose)) @ inverse(pose), np.eye(4), atol=1e-12)


def test_a_heading_is_interpolated_the_short_way_round():
    pose = driving((1000, 0, 3.1), (1100, 2, -3.1)).lookup("odom", "base_link", 1050 * MS)
    assert (pose[0, 3], abs(yaw_of(pose))) == pytest.approx((1, np.pi))


def test_motion_is_continued_only_as_far_as_asked():
    buffer = driving((1000, 0, 0), (1100, 1, 0), (1200, 2, 0))
    assert buffer.lookup("odom", "base_link", 1300 * MS) is None
    assert buffer.lookup("odom", "base_link", 1300 * MS, LONGEST_REACH)[0, 3] == pytest.approx(3)
    assert buffer.lookup("odom", "base_link", 1600 * MS, LONGEST_REACH) is None


def test_nothing_is_made_up_across_a_long_silence():
    assert driving((1000, 0, 0), (6000, 50, 0)).lookup("odom", "base_link", 3000 * MS, LONGEST_REACH) is None


def test_it_starts_afresh_when_time_jumps_back_and_keeps_static_links():
    buffer = driving((50_000, 500, 0), (50_100, 501, 0), (1000, 0, 0), (1100, 1, 0))
    buffer.add("base_link", "lidar", 99_000 * MS, (1, 0, 2, 0, 0, 0, 1), static=True)
    assert buffer.lookup("odom", "lidar", 1100 * MS)[:3, 3].tolist() == [2, 0, 2]
    assert buffer.lookup("odom", "lidar", 50_000 * MS) is None


def test_odometry_counts_only_while_tf_lacks_the_same_link():
    buffer = driving((1000, 0, 0), (1100, 1, 0))
    for milliseconds in (1100, 9000):
        buffer.add("odom", "base_link", milliseconds * MS, (77, 0, 0, 0, 0, 0, 1), standby=True)
    assert [buffer.lookup("odom", "base_link", at * MS)[0, 3] for at in (1100, 9000)] == [1, 77]


def test_a_frame_for_each_of_endless_objects_does_not_push_out_the_vehicle():
    buffer = TransformBuffer()
    for number in range(1100):
        buffer.add("odom", "base_link", number * MS, (number, 0, 0, 0, 0, 0, 1))
        buffer.add("odom", f"object {number}", number * MS, (0, 0, 0, 0, 0, 0, 1))
    assert buffer.lookup("odom", "object 0", 0) is None
    assert buffer.lookup("odom", "base_link", 1099 * MS)[0, 3] == 1099
