from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from streets import camera, street

from hats.datasets.cityscapes import frames_in
from hats.depth.inverse_depth import InverseDepth
from hats.depth.outlines import FLAT, outlines_of
from hats.depth.ranging import ranges_of
from hats.depth.simulated import simulated_depth
from hats.panoptic.ground_truth import from_instance_ids
from hats.panoptic.regions import nearest_resized
from hats.panoptic.segmenter import reduced
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING


def metres_to(name, panoptic, depth=None):
    ranges = ranges_of(outlines_of(panoptic), depth)
    return sorted(1 / ranges.nearness[1:][panoptic.classes == ENTITY_CLASSES.index(name)])


@settings(max_examples=20)
@given(st.floats(9, 30), st.floats(600, 1200), st.floats(1.1, 2.2), st.floats(-0.02, 0.06), st.sampled_from([512, 768]))
def test_a_car_is_ranged_through_any_lens_and_mounting(ahead, focal, z, pitch, height):
    lens = camera(1024, height, focal, z, pitch)
    assert metres_to("car", from_instance_ids(*street(lens, [("car", ahead, 0)]))) == pytest.approx([ahead], rel=0.1)


def test_road_users_correct_a_wrong_pitch_for_everything_else():
    picture, coded = street(camera(pitch=0.06), [("car", 15, 3), ("car", 25, 0), ("person", 18, -3), ("pole", 20, -5)])
    panoptic = from_instance_ids(replace(picture, camera=camera(pitch=0.04)), coded)
    assert metres_to("pole", panoptic) == pytest.approx([20], rel=0.15)  # the ground plane alone says 29


def test_a_car_up_a_hill_is_not_put_at_the_horizon_and_a_child_is_not_taken_for_a_far_adult():
    picture, coded = street(camera(), [("car", 15, 3), ("car", 12, -3), ("car", 25, 0), ("person", 12, 1.2)])
    hill, child = coded == 26002, coded == 24003
    coded[hill] = coded[child & (np.cumsum(child, axis=0) < 0.4 * child.sum(axis=0))] = 7
    coded[np.roll(hill, -45, axis=0)] = 26002
    panoptic = from_instance_ids(picture, coded)
    assert metres_to("car", panoptic)[-1] == pytest.approx(25, rel=0.15)
    assert metres_to("person", panoptic)[0] < 15


def test_a_sensor_decides_where_it_has_readings_and_its_holes_break_nothing():
    picture, coded = street(camera(), [("car", 20, 0), ("person", 10, -2.5)])
    depth = InverseDepth(0, np.where(coded == 26000, 1 / 12, 0).astype(np.float32), "stereo")
    panoptic = from_instance_ids(picture, coded)
    assert metres_to("car", panoptic, depth) == pytest.approx([12], rel=0.03)
    assert metres_to("person", panoptic, depth) == pytest.approx([10], rel=0.08)


def test_depth_made_from_masks_is_like_real_stereo(data):
    errors, holes = [], []
    for frame in frames_in(data("cityscapes-stereo")):
        if (instance_ids := frame.instance_ids()) is not None:
            truth = from_instance_ids(reduced(frame.picture()), instance_ids)
            made = simulated_depth(truth, "stereo", np.random.default_rng(0)).values
            real, ids = (nearest_resized(map_, *made.shape[::-1]) for map_ in (frame.depth().values, truth.ids))
            classes = np.append(ENTITY_CLASSES.index("sky"), truth.classes)[ids]
            both = (made > 0) & (real > 1 / 40) & (FLAT[classes] | (classes >= FIRST_THING))
            errors.append(np.median(np.abs(made[both] / real[both] - 1)))
            holes.append(np.mean(made == 0) - np.mean(real == 0))
    assert len(errors) == 4 and max(errors) < 0.2
    assert abs(np.mean(holes)) < 0.1
