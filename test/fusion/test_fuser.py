import gc
import tracemalloc

import pytest
from fusion.scenes import User, ahead, entity, explanation, frame, fused, graph, light, observe, stamp
from hypothesis import given
from hypothesis import strategies as st

from hats.explain.explanation import Reason
from hats.fusion.fuser import Fuser
from hats.scene.classes import SEVERITIES

PERSON = (0.6, 0.6, 1.75)


def levels(hazards):
    return [hazard.severity for hazard in hazards.hazards]


def test_an_entity_and_its_track_are_one_hazard_with_the_true_distance():
    users = User("near", "car", ahead(12), 10), User("far", "car", ahead(30) + 1j, 10)
    seen = entity(1, "car", users[1].place, "info"), entity(2, "car", users[0].place + 1)
    near, far = fused(frame(*users), graph(*seen)).hazards
    assert (near.track, near.entity, far.track, far.entity) == ("near", 2, "far", 1)
    assert near.distance == pytest.approx(12)


def test_a_person_is_matched_to_a_pedestrian_and_never_to_a_car():
    seen = graph(entity(1, "person", 15, size=PERSON))
    assert [(h.track, h.entity, h.label) for h in fused(frame(User("9", "pedestrian", 15)), seen).hazards] == [
        ("9", 1, "pedestrian")
    ]
    assert {(h.track, h.entity) for h in fused(frame(User("9", "car", 17)), seen).hazards} == {("9", None), (None, 1)}


def test_a_rider_and_the_bicycle_are_one_hazard():
    seen = entity(1, "rider", 12 - 2j, size=(0.8, 0.6, 1.7)), entity(2, "bicycle", 12 - 2j, size=(1.8, 0.4, 1.0))
    (hazard,) = fused(frame(User("5", "bicycle", 12 - 2j, 5)), graph(*seen)).hazards
    assert sorted(hazard.entities) == [1, 2]


@pytest.mark.parametrize("graph_first", [True, False])
def test_matching_allows_for_the_time_between_the_stamps(graph_first):
    runners = User("a", "pedestrian", 10 - 1.2j, 3j), User("b", "pedestrian", 10, 3j)
    inputs = [graph(entity(1, "person", 10, size=PERSON), t=0.4), frame(*runners, speed=0)]
    hazards = fused(*inputs[:: 1 if graph_first else -1])
    assert {hazard.track: hazard.entity for hazard in hazards.hazards} == {"a": 1, "b": None}


def test_a_late_graph_is_matched_to_the_tracks_of_its_own_time():
    frames = [frame(User("a", "pedestrian", 15 + 4j * t), t=t, speed=0) for t in (0, 0.5)]
    (hazard,) = fused(*frames, graph(entity(1, "person", 15, size=PERSON))).hazards
    assert (hazard.track, hazard.entity) == ("a", 1)


def test_motion_decides_imminent_whatever_the_network_says():
    lead = User("1", "car", ahead(5))
    assert levels(fused(frame(lead, speed=0), graph(entity(1, "car", lead.place, "imminent")))) == ["caution"]
    assert levels(fused(frame(lead), graph(entity(1, "car", lead.place, None)))) == ["imminent"]


def test_a_car_that_is_seen_to_stand_beside_the_lane_is_quiet_unless_it_waits_at_a_junction():
    def shown(velocity, mechanism):
        car = User("1", "car", 25 + 6j, velocity)
        return levels(fused(frame(car), graph(entity(1, "car", car.place, "caution", mechanism, "left"))))

    assert shown(0, "head_on") == ["relevant_but_not_critical"]
    assert shown(-8, "head_on") == shown(0, "intersection") == ["caution"]


def test_what_the_tracker_misses_is_still_imminent_if_the_ego_is_about_to_reach_it():
    seen = graph(entity(1, "person", 12, "imminent", "cross_traffic_conflict", size=PERSON))
    assert levels(fused(seen)) == levels(fused(frame(), seen)) == ["imminent"]
    assert levels(fused(frame(speed=0), seen)) == ["caution"]


@pytest.mark.parametrize(
    ("seen", "ego", "severity"),
    [
        (light("red", 15, "caution"), {"speed": 10}, "imminent"),
        (light("red", 15), {"speed": 8, "acceleration": -2}, "caution"),
        (light("red", 5), {"speed": 0}, "caution"),
        (light("red", 50), {"speed": 10}, "caution"),
        (light("green", 15, "info"), {"speed": 10}, "info"),
    ],
)
def test_a_red_light_is_imminent_only_when_the_ego_is_not_stopping_for_it(seen, ego, severity):
    assert levels(fused(frame(**ego), graph(seen))) == [severity]


def test_a_light_explains_a_stop_that_no_road_user_does():
    fuser = Fuser()

    def at(t, action, *seen):
        return observe(fuser, frame(t=t, speed=0), explanation(action, t), graph(*seen, t=t))

    waiting = at(0, "stop", light("red", 8))
    assert waiting.explanation == "Stopped for the traffic light ahead, which is red."
    assert (waiting.cause_track, waiting.cause_hazard) == (None, waiting.hazards[0].id)
    assert at(5, "stop").explanation == "Stopped for the traffic light ahead."  # it is now above the picture
    assert "turned green" in at(6, "accelerate", light("green", 8, "info")).explanation
    assert at(9, "cruise").explanation == at(12, "stop").explanation == "No road user explains this."


def test_a_green_light_or_a_speed_limit_explains_no_stop_but_a_stop_sign_does():
    def stopped_at(seen):
        return fused(frame(speed=0), explanation("stop"), graph(seen)).explanation

    signs = [entity(1, "traffic sign", 10 - 2j, level, "control", size=(0.1, 0.7, 3)) for level in ("info", "imminent")]
    assert stopped_at(light("green", 8, "info")) == stopped_at(signs[0]) == "No road user explains this."
    assert stopped_at(signs[1]) == "Stopped for the traffic sign ahead."


def test_a_road_user_stays_the_cause_at_a_red_light():
    queued = explanation("stop", text="Stopped for car 3.", causes=(Reason("3", "car", 0.9, ""),))
    hazards = fused(frame(speed=0), queued, graph(light("red", 20)))
    assert (hazards.explanation, hazards.cause_track) == ("Stopped for car 3; the traffic light is red.", "3")


@given(st.lists(st.sampled_from((None, *SEVERITIES)), min_size=1, max_size=40), st.sampled_from((2, 5, 10, 17)))
def test_a_severity_rises_at_once_and_falls_within_a_second(severities, rate):
    fuser, ranks = Fuser(), [SEVERITIES.index(level) if level else -1 for level in severities]
    for n, severity in enumerate(severities):
        shown = levels(observe(fuser, graph(entity(1, "car", 20, severity), t=n / rate)))
        assert ranks[n] <= (SEVERITIES.index(shown[0]) if shown else -1) <= max(ranks[max(n - rate, 0) : n + 1])


def test_a_hazard_keeps_its_id_and_severity_through_renumbering_wavering_and_a_missed_frame():
    fuser = Fuser()
    frames = [(entity(1, "car", 20),), (entity(7, "truck", 19.5, "info"),), (), (entity(3, "car", 19, None),)]
    shown = [observe(fuser, graph(*seen, t=n / 10)).hazards for n, seen in enumerate(frames)]
    assert [(h.id, h.entity, h.severity) for (h,) in shown] == [(1, n, "caution") for n in (1, 7, None, 3)]


def test_a_hazard_keeps_its_id_when_the_tracker_picks_it_up():
    fuser = Fuser()
    (seen,) = observe(fuser, frame(), graph(entity(1, "car", 20))).hazards
    (tracked,) = observe(fuser, frame(User("4", "car", 20, 10), t=0.1), graph(entity(2, "car", 20), t=0.1)).hazards
    assert (seen.track, tracked.track, tracked.id) == (None, "4", seen.id)


def test_a_lost_track_is_carried_on_briefly_and_then_vanishes():
    fuser = Fuser()
    observe(fuser, frame(User("1", "car", ahead(15))))
    assert observe(fuser, frame(t=0.2)).hazards[0].distance == pytest.approx(13)
    assert observe(fuser, frame(t=0.7)).hazards == ()


def test_a_cut_starts_afresh():
    assert levels(
        fused(graph(entity(1, "car", 20, "imminent")), graph(entity(1, "car", 20, "info"), t=0.1, cut=True))
    ) == ["info"]


def test_time_running_backwards_starts_both_branches_afresh():
    hazards = fused(
        frame(User("1", "car", ahead(10)), t=20), graph(light("red", 9), t=20), explanation("stop", 20), frame()
    )
    assert (hazards.hazards, hazards.explanation, hazards.stamp) == ((), "", stamp(0))


def test_sensors_on_different_clocks_both_count_and_it_says_so():
    fuser = Fuser()
    observe(fuser, frame(User("1", "car", ahead(10))), graph(entity(1, "person", 12, size=PERSON), t=3600))
    hazards = fuser.hazards("ok", "ok")
    assert [hazard.label for hazard in hazards.hazards] == ["car", "person"]
    assert "too far apart" in hazards.warnings[0]


def test_a_stale_input_is_a_warning_its_hazards_vanish_and_the_other_branch_goes_on():
    fuser = Fuser()
    both = observe(fuser, frame(User("1", "car", ahead(10))), graph(light("red", 40)), explanation("cruise"))
    assert both.warnings == () and fuser.hazards() == both
    no_camera, no_tracks = fuser.hazards("stale", "ok"), fuser.hazards("ok", "stale")
    assert [h.label for h in no_camera.hazards] == ["car"] and "camera stale" in no_camera.warnings[0]
    assert [h.label for h in no_tracks.hazards] == ["traffic light"] and "tracks stale" in no_tracks.warnings[0]
    assert no_tracks.explanation == ""
    assert observe(fuser, frame(t=1)).camera_state == "stale"


def test_no_input_at_all_is_never_a_clear_road():
    hazards = Fuser().hazards("ok", "ok")
    assert (hazards.camera_state, hazards.tracks_state, len(hazards.warnings)) == ("absent", "absent", 2)


@pytest.mark.parametrize("condition", ["dark", "blinded", "frozen"])
def test_a_camera_that_cannot_see_is_a_warning_and_leaves_no_old_hazards(condition):
    car = entity(1, "car", 20)
    hazards = fused(frame(), graph(car), graph(*[car][: condition == "frozen"], t=0.1, condition=condition))
    assert (hazards.hazards, hazards.camera_condition) == ((), condition)
    assert hazards.warnings == (f"camera {condition}: it cannot see the road",)


def test_memory_stays_flat_under_ever_new_ids():
    fuser, sizes = Fuser(), []
    tracemalloc.start()
    for n in range(300):
        user = User(f"id{n}", "car", ahead(20) + 3j, 10)
        observe(fuser, frame(user, t=n / 2), graph(entity(1, "car", user.place), t=n / 2))
        if n in (139, 299):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 10_000
