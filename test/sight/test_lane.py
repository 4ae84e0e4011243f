import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from streets import camera, street

from hats.depth.outlines import outlines_of
from hats.panoptic.ground_truth import from_instance_ids
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.ego_path import EgoPath
from hats.sight.examples import LaneExample
from hats.sight.lane import Lane
from hats.sight.reader import SightReader
from hats.sight.road_view import DROPS, FROM_PIXELS, STATIONS, at_stations, lane_of, road_view, sections_in_view

LENSES = [camera(), camera(1024, 576, 810, 1.5, 0.0), camera(640, 480, 400, 1.9, 0.08)]
KERBS = (5.2, -1.9)


def bending(curvature, width=3.0):
    return Lane.through(STATIONS, curvature * STATIONS[:, None] ** 2 / 2 + (width / 2, -width / 2), 0 * STATIONS)


def labelled_road(lens):
    """The whole road between its kerbs, as a label would give it."""
    pixels = lens.project(np.array([[(ahead, left, 0) for left in KERBS] for ahead in (8, 15, 42)]))[0] + 0.5
    return sections_in_view(np.column_stack([pixels[:, 0, 1] / lens.height, pixels[..., 0] / lens.width]), lens, 0.0)


def view_through(lens):
    masks = from_instance_ids(*street(lens))
    return road_view(masks.rgb, outlines_of(masks), 0.0)


@given(st.floats(-0.03, 0.03), st.floats(2, 6), st.floats(0, 90), st.floats(-20, 20))
def test_offsets_and_points_are_inverses(curvature, width, ahead, offset):
    lane = bending(curvature, width)
    assert lane.offsets(ahead, lane.lefts(ahead, offset)) == pytest.approx(offset, abs=1e-9)


def test_a_bend_ahead_is_believed_unless_the_ego_is_turning_elsewhere():
    lane = bending(0.006)
    assert lane.checked_against(EgoPath()) is lane
    turning = EgoPath(-0.04)
    assert lane.checked_against(turning).offsets(*turning.points([5, 15, 30]).T) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("lens", LENSES)
def test_every_camera_gives_the_same_view_and_the_same_labelled_lane(lens):
    assert np.mean(view_through(lens).classes == view_through(LENSES[0]).classes) > 0.95
    bearings, labelled = at_stations(labelled_road(lens))
    lane = lane_of(bearings, 0 * STATIONS, lens)
    assert labelled.all() and lane.centre_at([10, 30]) == pytest.approx(np.mean(KERBS), abs=0.05)
    assert lane.half_width_at([10, 30]) == pytest.approx(3.55, abs=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_a_varied_example_keeps_its_label_on_the_kerb(seed):
    example = LaneExample(view_through(LENSES[0]), labelled_road(LENSES[0]), False)
    _, classes, mirrored, bearings, _ = example.varied(np.random.default_rng(seed))
    kerb, outwards = (bearings[3, 0], 0.02) if mirrored else (bearings[3, 1], -0.02)
    places = np.linalg.solve(FROM_PIXELS, [[kerb - outwards, kerb + outwards], [DROPS[3]] * 2, [1, 1]])
    columns, rows = np.rint(places[:2] / 2).astype(int)
    assert [ENTITY_CLASSES[label] for label in classes[rows, columns]] == ["road", "sidewalk"]


@pytest.mark.parametrize("lens", LENSES)
def test_the_shipped_network_keeps_to_a_straight_road(lens):
    masks = from_instance_ids(*street(lens))
    lane = SightReader().read(masks.rgb, outlines_of(masks), 0.0, False).lane
    assert lane.centre_at([10, 20, 30]) == pytest.approx(0, abs=0.8)
