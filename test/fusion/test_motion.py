import math
from dataclasses import replace

import numpy as np
import pytest
from fusion.scenes import User, ahead, frame, fused
from hypothesis import given
from hypothesis import strategies as st

from hats.scene.classes import TRACK_CLASSES
from hats.scene.ego_path import EgoPath


def verdict(user, **ego):
    return next(((h.mechanism, h.side, h.severity) for h in fused(frame(user, **ego)).hazards), None)


def test_a_hazard_has_the_gap_between_bumpers_its_closing_speed_and_its_time_to_collision():
    (hazard,) = fused(frame(User("3", "car", ahead(9), 4))).hazards
    assert (hazard.track, hazard.label, hazard.entity) == ("3", "car", None)
    assert (hazard.distance, hazard.closing_speed, hazard.ttc) == pytest.approx((9, 6, 1.5), abs=0.01)
    assert "rear-end" in hazard.evidence


@pytest.mark.parametrize(
    ("user", "expected"),
    [
        (User("1", "car", ahead(19)), ("rear_end", "front", "imminent")),
        (User("1", "car", ahead(21)), ("rear_end", "front", "caution")),
        (User("1", "car", ahead(19) - 1.5j), ("sideswipe", "front", "caution")),
        (User("1", "car", ahead(10) - 1.5j), ("sideswipe", "front", "imminent")),
        (User("1", "car", ahead(20), 10), ("rear_end", "front", "info")),
        (User("1", "car", ahead(6), 10), ("rear_end", "front", "caution")),
        (User("1", "car", ahead(9), 10, acceleration=-7), ("rear_end", "front", "imminent")),
        (User("1", "car", -12, 18), ("rear_end", "rear", "imminent")),
        (User("1", "car", -12, 10), ("rear_end", "rear", "info")),
        (User("1", "car", ahead(30), -10), ("head_on", "front", "imminent")),
        (User("1", "car", ahead(20) + 3.5j, -10), ("head_on", "left", "info")),
        (User("1", "car", 1 + 3.5j, 10), ("sideswipe", "left", "info")),
        (User("1", "car", 2 - 3j, 10 + 1.2j), ("sideswipe", "right", "imminent")),
        (User("1", "car", 18 - 12j, 8j), ("cross_traffic_conflict", "right", "imminent")),
        (User("1", "car", 20 - 6j, 3 + 3j), ("intersection", "right", "caution")),
        (User("1", "car", ahead(8) - 2.3j), ("sideswipe", "right", "relevant_but_not_critical")),
        (User("1", "car", ahead(8) - 7j), None),
        (User("1", "car", ahead(10), lift=7), None),
        (User("1", "bicycle", 6 - 2.2j, 5), ("sideswipe", "right", "caution")),
        (User("1", "pedestrian", 25 - 2j, 1.4j), ("cross_traffic_conflict", "right", "imminent")),
        (User("1", "pedestrian", 15 - 2.6j, 1.4), ("edge_proximity", "right", "info")),
        (User("1", "pedestrian", 15 - 2.6j, -1.4j), ("edge_proximity", "right", "info")),
        (User("1", "traffic_cone", 15 + 1.8j), ("fixed_object_near_edge", "left", "relevant_but_not_critical")),
        (User("1", "barrier", 15), ("fixed_object_near_edge", "front", "imminent")),
    ],
)
def test_motion_alone_gives_a_mechanism_a_side_and_a_severity(user, expected):
    assert verdict(user) == expected


def test_a_queue_at_rest_raises_no_alarm():
    queue = frame(User("1", "car", ahead(1)), User("2", "car", -4), User("3", "pedestrian", 4 - 1j, 1.4j), speed=0)
    assert {hazard.track: hazard.severity for hazard in fused(queue).hazards} == {"1": "info", "3": "caution"}


def test_routine_braking_for_a_queue_is_no_alarm_but_an_emergency_stop_is():
    assert verdict(User("1", "car", ahead(9)), speed=6, acceleration=-2.5)[2] == "caution"
    assert verdict(User("1", "car", ahead(9)), speed=10, acceleration=-7)[2] == "imminent"


@pytest.mark.parametrize("turn", [1, -1])
def test_on_a_bend_the_path_follows_the_bend(turn):
    path = EgoPath.from_motion(10, 0.2 * turn)

    def severity(along, left, speed=0.0):
        yaw = float(path.headings(along))
        user = User(
            "1", "car", complex(*path.points(along, left)), speed * np.exp(1j * yaw), yaw, yaw_rate=speed * 0.02 * turn
        )
        return verdict(user, yaw_rate=0.2 * turn)[2]

    assert severity(ahead(18), 0) == "imminent"
    assert severity(ahead(14), -2.8 * turn) == "relevant_but_not_critical"
    assert severity(ahead(20), -3.5 * turn, -10) == severity(ahead(20), 3.5 * turn, -10) == "info"


def test_cars_that_line_the_end_of_a_turn_are_not_in_the_path():
    parked = User("1", "car", complex(*EgoPath.from_motion(5, 0.3).points(14.5)), yaw=0.9)
    turn = [frame(t=n / 2, speed=5, yaw_rate=rate) for n, rate in enumerate((0.55, 0.5, 0.4))]
    (hazard,) = fused(*turn, frame(parked, t=1.5, speed=5, yaw_rate=0.3)).hazards
    assert (hazard.severity, hazard.ttc) == ("relevant_but_not_critical", None)


def test_in_reverse_the_danger_is_behind():
    assert verdict(User("1", "pedestrian", -4), speed=-2)[1:] == ("rear", "imminent")
    assert verdict(User("1", "pedestrian", 6), speed=-2) is None


def test_a_box_that_overlaps_the_ego_without_closing_is_no_collision():
    assert verdict(User("1", "car", 1 + 1.7j, 10))[2] != "imminent"


def test_a_track_seen_once_has_no_closing_speed_and_raises_no_alarm():
    new = replace(frame(User("1", "car", ahead(10))), ages=np.array([5.0, 0.0]))
    (hazard,) = fused(new).hazards
    assert (hazard.closing_speed, hazard.ttc, hazard.severity) == (None, None, "caution")


def _numbers(most):
    return st.integers(-most * 100, most * 100).map(lambda n: n / 100 + 0.00137)


_USERS = st.lists(
    st.tuples(st.sampled_from(TRACK_CLASSES), _numbers(30), _numbers(6), _numbers(12), _numbers(2)), max_size=6
).map(lambda rows: [User(str(n), r[0], complex(r[1], r[2]), complex(r[3], r[4])) for n, r in enumerate(rows)])


def _told(hazards, swap=()):
    return {h.track: (h.mechanism, dict(swap).get(h.side, h.side), h.severity) for h in hazards.hazards}


@given(_USERS, _numbers(12), st.floats(-math.pi, math.pi))
def test_moving_the_world_to_utm_coordinates_changes_nothing(users, speed, heading):
    moved = frame(*users, speed=speed, origin=4e5 + 5e6j, heading=heading)
    assert _told(fused(moved)) == _told(fused(frame(*users, speed=speed)))


@given(_USERS, _numbers(12), _numbers(1))
def test_left_hand_traffic_gives_the_mirrored_answer(users, speed, yaw_rate):
    mirrored = [replace(user, place=user.place.conjugate(), velocity=user.velocity.conjugate()) for user in users]
    left = fused(frame(*mirrored, speed=speed, yaw_rate=-yaw_rate / 3))
    right = fused(frame(*users, speed=speed, yaw_rate=yaw_rate / 3))
    assert _told(left, {"left": "right", "right": "left"}) == _told(right)
