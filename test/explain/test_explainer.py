import itertools
import math
import subprocess
import sys

import pytest
from qxg.made_up import braking, built, circling, drive, moved, steady

from hats.datasets.simulator.scenarios import simulate
from hats.explain.actions import HELD_BACK, parse_action
from hats.explain.drives import explain_drive
from hats.explain.episodes import episodes
from hats.explain.explainer import Explainer
from hats.explain.settings import PAPER_METHODS, ExplainerSettings
from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError

RATES = [2, 10, 20]
QUEUE = {
    "lead": ("car", steady(52, 0)),
    "beyond": ("car", steady(58, 0)),
    "next lane": ("car", steady(48, 3.4)),
    "bystander": ("pedestrian", steady(49, -5)),
}
STOPS = braking(0, 10, 2, 2)  # at x = 45, t = 7


def explained(frames, actor="ego"):
    explainer, found = Explainer(), []
    for frame in built(frames):
        explainer.observe(frame)
        found.append(explainer.explain(actor))
    return found


def ids(reasons):
    return [reason.id for reason in reasons]


def runs(values):
    return [value for value, _ in itertools.groupby(values)]


@pytest.mark.parametrize("scenario", ["crossing", "child"])
@pytest.mark.parametrize(("rate", "noise"), [(10, 0), (2, 0), (10, 0.3), (20, 0.15)])
def test_both_of_the_papers_scenarios_name_the_pedestrian(scenario, rate, noise):
    for seed in range(3):
        simulated = simulate(scenario, seed, rate=rate, noise=noise, left_hand=seed == 2)
        answer = simulated.answers[0]
        during = [
            e for e in explain_drive(simulated) if answer.start + 1 <= (e.stamp - simulated.origin) / 1e9 <= answer.end
        ]
        assert runs(e.causes[0].id if e.causes else None for e in during if e.action in HELD_BACK) == [answer.track]


def test_a_conflict_names_the_pedestrian_and_the_fast_follower():
    slowing = next(e for e in episodes(explain_drive(simulate("crossing"))) if e.action == "decelerate")
    assert (ids(slowing.causes), ids(slowing.explanation.against)) == (["17"], ["4"])
    assert "because pedestrian 17" in slowing.text
    assert "although car 4 is closing fast" in slowing.text


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("noise", [0, 0.3])
def test_a_queue_blames_the_nearest_vehicle_in_the_lane_without_flicker(rate, noise):
    found = explained(drive(STOPS, QUEUE, 12, rate, noise))
    assert runs(e.action for e in found) == ["cruise", "decelerate", "stop"]
    assert runs(ids(e.causes[:1]) for e in found[4 * rate :]) == [["lead"]]


def test_without_the_cause_the_blame_goes_to_the_next_and_then_to_nobody():
    without_lead = {name: user for name, user in QUEUE.items() if name != "lead"}
    assert ids(explained(drive(STOPS, without_lead, 9))[-1].causes) == ["beyond"]
    del without_lead["beyond"]
    last = explained(drive(STOPS, without_lead, 9))[-1]
    assert (last.causes, last.text) == ((), "Stopped: no road user explains this.")


def test_the_sentence_gives_the_gap_from_the_bumper_and_the_chain_has_five_frames():
    last = explained(drive(STOPS, QUEUE, 10))[-1]
    assert last.text == "Stopped because car lead is standing in the path, 3 m ahead."
    assert [link.split(":")[0] for link in last.causes[0].chain] == ["-2.0 s", "-1.5 s", "-1.0 s", "-0.5 s", "0.0 s"]
    assert "place=in_path time_gap=at_rest approach=steady qdc=close ra=after,equals" in last.causes[0].chain[-1]


def test_moving_the_world_changes_no_explanation():
    frames = drive(STOPS, QUEUE, 9, noise=0.1)
    there = [moved(tracks, 691_000, 5_334_000, 2.5) for tracks in frames]
    assert [e.text for e in explained(frames)] == [e.text for e in explained(there)]


def test_the_blame_passes_from_one_who_has_crossed_to_the_next():
    walkers = {"first": ("pedestrian", steady(6, -1, 0, 1.4)), "second": ("pedestrian", steady(8, -7, 0, 1.4))}
    assert runs(e.causes[0].id for e in explained(drive(steady(0, 0), walkers))[10:]) == ["first", "second"]


def test_a_cause_outlives_a_dropout_but_not_its_track():
    lead = {"lead": ("car", lambda t: None if 2 < t < 2.4 or t > 4 else (7, 0, 0))}
    found = explained(drive(steady(0, 0), lead))
    assert all(ids(e.causes) == ["lead"] for e in found[10:41])
    assert not any(e.causes for e in found[47:])


@pytest.mark.parametrize("rate", RATES)
def test_actions_begin_at_the_same_time_at_any_rate(rate):
    found = explained(drive(STOPS, seconds=9, rate=rate))
    begins = {action: next(e.stamp / 1e9 for e in found if e.action == action) for action in HELD_BACK}
    assert begins == {"decelerate": pytest.approx(2.5, abs=0.3), "stop": pytest.approx(7.3, abs=0.3)}


@pytest.mark.parametrize("rate", RATES)
def test_a_noisy_tracker_seldom_makes_a_steady_car_do_anything(rate):
    users = {"steady": ("car", steady(20, 3.5, 10)), "parked": ("car", steady(50, -4))}
    frames = drive(steady(0, 0, 10), users, 20, rate, noise=0.2)
    for actor, action in (("steady", "cruise"), ("parked", "stop")):
        found = explained(frames, actor)[2 * rate :]
        assert sum((e.action, e.steering) == (action, "straight") for e in found) > 0.9 * len(found)


def swerve(side, speed=8.0):
    def pose(t):
        def offset(x):
            return side * 2.8 * math.sin(math.pi * min(max((x - 25) / 60, 0), 1)) ** 2

        x = speed * t
        return x, offset(x), math.atan2(offset(x + 0.01) - offset(x), 0.01)

    return pose


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("noise", [0, 0.15])
@pytest.mark.parametrize(("side", "steering"), [(1, "left"), (-1, "right")])
def test_a_swerve_round_a_parked_van_names_the_van(rate, noise, side, steering):
    found = explained(drive(swerve(side), {"van": ("truck", steady(55, -0.6 * side))}, 12, rate, noise))
    steered = [e for e in found if e.steering != "straight"]
    assert (steered[0].steering, ids(steered[0].steering_causes), ids(steered[0].causes)) == (
        steering,
        ["van"],
        ["van"],
    )
    assert f"swerving {steering} round truck van" in steered[0].text
    assert not any(e.unheeded for e in found)


@pytest.mark.parametrize(("radius", "speed"), [(15, 4), (40, 8), (120, 14)])
@pytest.mark.parametrize("rate", [2, 10])
def test_a_bend_lined_with_parked_cars_names_nothing(radius, speed, rate):
    bend = circling(radius, speed, start=-3 * speed)
    parked = {str(n): ("car", circling(radius, 0, -3.2, 7 * n)) for n in range(1, 9)}
    found = explained(drive(lambda t: bend(t) if t > 3 else (speed * (t - 3), 0, 0), parked, 8, rate))
    assert found[-1].steering == "left"
    assert not any(e.causes or e.steering_causes or e.unheeded for e in found)


def test_a_leader_round_a_bend_is_the_one_followed():
    users = {"lead": ("car", circling(40, 8, start=20)), "outer lane": ("car", circling(40, 8, -3.5, 16))}
    assert ids(explained(drive(circling(40, 8), users))[-1].causes) == ["lead"]


@pytest.mark.parametrize("rate", RATES)
def test_a_failure_to_react_is_called_one(rate):
    last = explained(drive(steady(0, 0, 10), {"9": ("pedestrian", steady(50, 0))}, 4, rate))[-1]
    assert (last.causes, ids(last.against), ids(last.unheeded)) == ((), ["9"], ["9"])
    assert last.text == "Cruising, with no reaction although pedestrian 9 is standing in the path, 8 m ahead."


def test_any_road_user_is_explained_from_the_window_on_first_request():
    explainer = Explainer()
    for frame in built(drive(STOPS, {"follower": ("car", braking(-7, 10, 2, 2))}, 9)):
        explainer.update(frame)
    assert explainer.explain("follower").text == "Stopped because the ego vehicle is standing in the path, 3 m ahead."
    with pytest.raises(InputError, match="no road user 'x'; it has ego, follower"):
        explainer.explain("x")


def test_why_not_says_what_speaks_against_another_action():
    explainer = Explainer()
    for frame in built(drive(STOPS, QUEUE, 9)):
        explainer.update(frame)
    assert ids(explainer.explain(why_not="accelerate").against) == ["lead"]
    assert ids(explainer.explain(why_not="Left").against) == ["next lane"]
    assert explainer.explain(why_not="brake").text.endswith("Why not slow down: no road user speaks against it.")


def test_an_action_from_outside_replaces_only_what_it_names():
    explainer, frames = Explainer(), built(drive(steady(0, 0, 5), {"lead": ("car", steady(12, 0, 5))}))
    last = [explainer.update(frame, "Decelerating") for frame in frames[:-1]][-1]
    assert (last.action, last.steering, ids(last.causes)) == ("decelerate", "straight", ["lead"])
    assert explainer.update(frames[-1]).action == "cruise"


@pytest.mark.parametrize("text", ["", "fly", "stop cruise", "left, right", "1"])
def test_a_text_that_is_no_action_is_refused(text):
    with pytest.raises(InputError, match="is not an action"):
        parse_action(text)


def test_a_loop_or_a_repeated_stamp_gives_the_same_explanations():
    frames = drive(STOPS, QUEUE, 9)
    once = explained(frames)
    assert explained(frames * 2) == once * 2
    assert [e.text for e in explained([tracks for tracks in frames for _ in range(2)])[::2]] == [e.text for e in once]


def test_with_no_boxes_and_no_motion_yet_it_says_so():
    first, second = explained(drive(steady(0, 0), seconds=0.1))
    assert (first.text, second.text) == ("Its motion is not known yet.", "Stopped: no road user explains this.")


def test_unusual_pairs_are_listed_with_or_without_the_ego_and_ordinary_ones_are_not():
    users = {
        "inside": ("pedestrian", steady(0.5, 0)),
        "a": ("car", steady(30, 9)),
        "b": ("car", steady(31, 9.3)),
        "parked": ("car", steady(36.5, 9)),
        "walker": ("pedestrian", steady(28, 6.5, 1.2)),
    }
    anomalies = explained(drive(steady(0, 0), users, 2))[-1].anomalies
    assert {(a.id, a.other, a.text) for a in anomalies} == {
        ("inside", "ego", "pedestrian inside overlaps the ego vehicle"),
        ("b", "a", "car b overlaps car a"),
    }
    assert all(0.5 < anomaly.score <= 1 for anomaly in anomalies)


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_each_shipped_classifier_either_affirms_or_rejects_a_chain(method):
    explainer = Explainer(ExplainerSettings(explainer_method=method))
    for frame in built(drive(STOPS, dict(list(QUEUE.items())[:3]), 10, 2)):
        explainer.observe(frame)
    found = explainer.explain()
    assert sorted(ids(found.causes + found.against)) == ["beyond", "lead", "next lane"]
    assert all(0 <= reason.score <= 1 for reason in found.causes + found.against)


def test_only_the_papers_classifiers_need_the_calculi_that_they_were_trained_on():
    frames, default = built(drive(STOPS, QUEUE, 9), QxgSettings(calculi=("star",))), Explainer()
    assert ids([default.update(frame) for frame in frames][-1].causes) == ["lead"]
    with pytest.raises(InputError, match="trained on the calculi qdc, ra, qtc, star"):
        Explainer(ExplainerSettings(explainer_method="svm")).update(frames[0])


def test_the_default_path_imports_no_training_library():
    code = "import sys; from hats.explain.explainer import Explainer; Explainer(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "sklearn", "skops", "rclpy", "hats.explain.training"} & set(loaded)
