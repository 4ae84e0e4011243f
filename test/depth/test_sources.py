import numpy as np
import pytest
from streets import camera

from hats.depth.sources import from_depth_image, from_disparity, from_points


def test_disparity_becomes_inverse_metres_and_noise_becomes_holes():
    depth = from_disparity(5, np.array([[20.0, 0.0, -3.0, np.nan, np.inf, 0.001]]), focal_px=1000, baseline_m=0.2)
    assert (depth.stamp, depth.source) == (5, "stereo")
    assert depth.values[0] == pytest.approx([0.1, 0, 0, 0, 0, 0])


def test_a_depth_images_zeros_and_infinities_are_holes():
    assert from_depth_image(0, np.array([[4.0, 0.0, np.inf, np.nan]])).values[0] == pytest.approx([0.25, 0, 0, 0])


def test_a_large_map_is_thinned_without_inventing_depths():
    metres = np.where(np.arange(2048) % 7 < 3, 2.0, 10.0) * np.ones((1024, 1))
    values = from_depth_image(0, metres).values
    assert values.shape == (256, 512)
    assert np.unique(values) == pytest.approx([0.1, 0.5])


def test_of_points_on_one_ray_the_nearest_counts_and_those_behind_do_not():
    lens = camera(pitch=0)
    points = np.array([[11.7, 0, 1.25], [41.7, 0, 1.25], [-9.0, 0, 1.25], [np.nan, 0, 0], [3.0, 50, 0]])
    values = from_points(0, points, lens).values
    assert values[values > 0] == pytest.approx([0.1])
