import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hats.scene.ego_path import LONGEST_TURN, EgoPath


@given(st.floats(0, 30), st.floats(-0.5, 0.5), st.floats(-3, 3), st.floats(-8, 30), st.floats(-2, 2))
def test_coordinates_undo_points(speed, yaw_rate, yaw, along, left):
    path = EgoPath.from_motion(speed, yaw_rate, 691_000.0, 5_334_000.0, yaw)
    assert path.coordinates(path.points(along, left)) == pytest.approx((along, left), abs=1e-5)


def test_a_positive_yaw_rate_bends_the_path_left_until_the_turn_is_over():
    path = EgoPath.from_motion(10, 0.5)
    assert path.points(10) == pytest.approx((20 * math.sin(0.5), 20 - 20 * math.cos(0.5)))
    assert path.headings([-5, 10, 100]) == pytest.approx([0, 0.5, LONGEST_TURN])


def test_a_standing_vehicle_looks_straight_ahead():
    assert EgoPath.from_motion(0, 0.3).points(30) == pytest.approx((30, 0), abs=1e-3)
