import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hats.scene.camera import Camera, CameraGuess, mounted_at
from hats.scene.errors import InputError

angles = st.floats(-0.3, 0.3)


@given(angles, angles, angles, st.integers(0, 639), st.integers(0, 479))
def test_a_point_on_a_pixels_ray_projects_to_that_pixel_at_any_size(roll, pitch, yaw, u, v):
    camera = Camera(640, 480, 500, 510, 320, 240, mounted_at(1.5, 0.2, 1.4, roll, pitch, yaw))
    point = camera.pose[:3, 3] + 12 * camera.rays(np.array(u), np.array(v))
    assert np.hstack(camera.project(point)) == pytest.approx([u, v, 12], abs=1e-6)
    assert camera.resized(1280, 240).project(point)[0] == pytest.approx([2 * u + 0.5, v / 2 - 0.25], abs=1e-6)


def test_a_camera_that_looks_down_sees_the_horizon_above_its_centre_and_the_left_on_the_left():
    (u, v), _ = CameraGuess(camera_pitch=0.1).camera(640, 480).project(np.array([1000.0, 100.0, 0.0]))
    assert u < 320 and v < 240


def test_a_parameter_out_of_range_is_named_with_its_range():
    with pytest.raises(InputError, match=r"camera_fov is 300.*10 to 170 degrees"):
        CameraGuess(camera_fov=300)
