import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qxg.made_up import braking, built, circling, drive, moved, steady

from hats.explain.explainer import Explainer
from hats.qxg.builder import QxgBuilder
from hats.qxg.dense_traffic import traffic
from hats.scene.tracks import Tracks

STREET = {
    "lead": ("car", steady(20, 0, 8)),
    "parked": ("car", steady(30, -4)),
    "walker": ("pedestrian", steady(60, -9, 0, 1.4)),
    "oncoming": ("car", steady(90, 3.5, -10)),
}
VELOCITIES = np.array([(10, 0), (8, 0), (0, 0), (0, 1.4), (-10, 0)])


def street(**options):
    return drive(steady(0, 0, 10), STREET, **options)


def assert_right(frames, velocities=VELOCITIES):
    for frame in frames:
        assert frame.velocities == pytest.approx(velocities, abs=0.1)
        assert np.abs(frame.accelerations).max() < 0.2
        assert np.abs(frame.yaw_rates).max() < 0.02


@pytest.mark.parametrize("rate", [2, 10, 20])
def test_velocities_come_from_poses_at_any_rate(rate):
    assert_right(built(street(rate=rate))[2 * rate :])


@pytest.mark.parametrize("rate", [2, 10, 20])
def test_under_noise_a_parked_car_stays_still_and_the_others_keep_their_speed(rate):
    frames = built(street(rate=rate, noise=0.3, seconds=12))[3 * rate :]
    errors = np.sqrt(np.mean([np.sum((frame.velocities - VELOCITIES) ** 2, axis=1) for frame in frames], axis=0))
    assert errors[2] < 0.1
    assert errors.max() < 0.8
    assert np.median([frame.noise for frame in frames]) == pytest.approx(0.3, rel=0.25)


@pytest.mark.parametrize("rate", [2, 10, 20])
def test_braking_is_negative_and_a_left_bend_is_a_positive_turn_at_constant_speed(rate):
    assert built(drive(braking(0, 12, 2, 2), seconds=4, rate=rate))[-1].accelerations[0] == pytest.approx(-2, abs=0.2)
    bend = built(drive(circling(20, 6), rate=rate, seconds=12))[-1]
    assert (bend.yaw_rates[0], bend.accelerations[0]) == (pytest.approx(0.3, abs=0.01), pytest.approx(0, abs=0.1))


def test_two_tracks_that_swap_ids_keep_their_motion():
    swapped = ("ego", "oncoming", "parked", "walker", "lead")
    frames = built([replace(tracks, ids=swapped) if n >= 20 else tracks for n, tracks in enumerate(street())])
    assert_right(frames[20:])


def test_an_id_that_goes_to_another_object_starts_afresh():
    reused = {"7": ("car", lambda t: steady(20, 0, 8)(t) if t < 3 else (5, 9, 1))}
    frames = built(drive(steady(0, 0, 10), reused))
    assert frames[30].ages[1] == 0
    assert max(np.hypot(*frame.velocities[1]) for frame in frames[30:]) < 0.01


@pytest.mark.parametrize("row", [0, 1])
def test_a_brief_flip_of_yaw_changes_nothing(row):
    clean, faulty = street(), street()
    for tracks in faulty[20:25]:
        tracks.boxes[row, 6] += math.pi
    frames = built(faulty)
    assert_right(frames[20:])
    assert all(np.array_equal(a.relations, b.relations) for a, b in zip(frames, built(clean), strict=True))


def test_a_box_that_began_backwards_turns_round_without_a_spin():
    frames = street()
    frames[0].boxes[1, 6] = math.pi
    frames = built(frames)
    assert_right(frames[15:])
    assert math.cos(frames[-1].tracks.boxes[1, 6]) == pytest.approx(1)


@pytest.mark.parametrize(("rate", "jump"), [(10, (1, 0.5, 0)), (20, (-300, 40, 0)), (2, (5, 5, 0)), (10, (3, 0, 0.5))])
def test_a_jump_in_localisation_is_not_motion(rate, jump):
    frames = built([moved(tracks, *jump) if n >= 3 * rate else tracks for n, tracks in enumerate(street(rate=rate))])
    cos, sin = math.cos(jump[2]), math.sin(jump[2])
    assert_right(frames[3 * rate :], VELOCITIES @ [[cos, sin], [-sin, cos]])


@pytest.mark.parametrize("frames_long", [1, 100])
def test_a_jump_of_the_ego_alone_leaves_the_others_motion(frames_long):
    frames = street()
    for tracks in frames[30 : 30 + frames_long]:
        tracks.boxes[0, 1] += 2.0
    assert_right(built(frames)[30:])


def test_utm_coordinates_and_stamps_of_today_lose_no_precision():
    frames = [replace(moved(tracks, 691_000, 5_334_000), stamp=tracks.stamp + 18 * 10**17) for tracks in street()]
    assert_right(built(frames)[20:])


def test_a_repeated_stamp_keeps_the_motion():
    assert_right(built([tracks for tracks in street() for _ in range(2)])[40:])


def test_time_running_backwards_starts_afresh():
    frames = built(street() * 2)
    assert not frames[61].ages.any()
    assert np.array_equal(frames[60].velocities, frames[-1].velocities)


def test_a_track_keeps_its_motion_through_a_short_absence_but_not_a_long_one():
    def hidden(seconds):
        return "car", lambda t: None if 2 < t < 2 + seconds else steady(20, seconds, 8)(t)

    last = built(drive(steady(0, 0, 10), {"short": hidden(1), "long": hidden(3)}, seconds=5))[-1]
    assert last.ages.tolist() == [5, 5, 0]


@given(st.integers(0, 10**6))
def test_any_finite_boxes_and_stamps_give_finite_motion_and_an_explanation(seed):
    rng, builder, explainer, stamp = np.random.default_rng(seed), QxgBuilder(), Explainer(), 10**12
    scale = rng.choice([0.01, 1, 10, 1e4, 1e8])
    for _ in range(25):
        stamp += int(rng.choice([0, 1, 10**6, 10**8, 10**8, 10**8, 5 * 10**8, -(10**8), 3 * 10**9]))
        ids = ("ego", *map(str, rng.permutation(6)[: rng.integers(7)]))
        boxes = rng.normal(0, scale, (len(ids), 7))
        boxes[:, 3:6] = rng.uniform(0.05, 20, (len(ids), 3))
        frame = builder.update(Tracks(stamp, ids, rng.integers(10, size=len(ids)).astype(np.uint8), boxes))
        assert np.isfinite([*frame.velocities.T, frame.accelerations, frame.yaw_rates, *frame.tracks.boxes.T]).all()
        assert explainer.update(frame).stamp == stamp
        assert all(0 <= reason.score <= 1 for reason in explainer.explain(ids[-1], "accelerate").against)


def test_memory_stays_flat_with_ever_new_ids():
    builder, explainer, used = QxgBuilder(), Explainer(), []
    tracemalloc.start()
    for n, tracks in enumerate(traffic(30, 900)):
        renamed = replace(tracks, ids=("ego", *(f"{name}/{n // 10}" for name in tracks.ids[1:])))
        explainer.update(builder.update(renamed))
        explainer.explain(renamed.ids[1])
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(used[600:]) < 1.2 * max(used[100:300])
