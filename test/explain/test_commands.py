import json
from pathlib import Path

import numpy as np
import pytest
from qxg.made_up import braking, drive, steady, write_csv
from scipy.special import expit

from hats.cli.main import main
from hats.datasets.opening import drives_in
from hats.explain.blame import ROLES
from hats.explain.blame_training import first_weights, fit_weights
from hats.explain.cause_scores import judge, read_moments, summary
from hats.explain.examples import Bag
from hats.explain.explainer import Explainer
from hats.explain.settings import ExplainerSettings
from hats.explain.steadiness import steadiness
from hats.qxg.builder import QxgBuilder
from hats.qxg.drives import tracks_of

LABELS = Path(__file__).parents[2] / "labels" / "causes.jsonl"
QUEUE = drive(braking(0, 10, 2, 2), {"007": ("car", lambda t: t >= 1 and (52, 0, 0))}, 10)


def lines(capsys, *arguments):
    assert main([*map(str, arguments)]) == 0
    return capsys.readouterr().out.splitlines()


def test_json_has_a_line_a_frame_from_that_frame_and_earlier_ones(tmp_path, capsys):
    whole = lines(capsys, "explain", write_csv(tmp_path / "whole.csv", QUEUE), "--json")
    assert lines(capsys, "explain", write_csv(tmp_path / "start.csv", QUEUE[:40]), "--json") == whole[:40]
    last = json.loads(whole[-1])
    assert len(whole) == len(QUEUE)
    assert [last[key] for key in ("t", "actor", "action", "steering", "against")] == [10, "ego", "stop", "straight", []]
    text = "car 007 is standing in the path, 3 m ahead"
    assert last["causes"] == [{"id": "007", "class": "car", "score": pytest.approx(0.9, abs=0.1), "text": text}]


def test_people_get_a_short_list_of_episodes_and_chains_on_request(capsys):
    episodes = lines(capsys, "explain", "crossing")
    assert 3 <= len(episodes) <= 6
    assert any("Stopped because pedestrian 17 is crossing" in line for line in episodes)
    assert any("place=crossing" in line for line in lines(capsys, "explain", "crossing", "--chain"))


def test_another_actor_has_a_line_for_each_of_its_frames(tmp_path, capsys):
    found = lines(capsys, "explain", write_csv(tmp_path / "d.csv", QUEUE), "--actor", "007", "--json")
    assert (len(found), json.loads(found[0])["t"], json.loads(found[-1])["action"]) == (91, 1, "stop")


def test_a_column_of_actions_is_used_where_it_is_filled(tmp_path, capsys):
    path = write_csv(
        tmp_path / "d.csv", drive(steady(0, 0, 5), seconds=1, rate=2), lambda t: "" if t < 1 else "STOP left"
    )
    found = [json.loads(line) for line in lines(capsys, "explain", path, "--json")]
    assert [(line["action"], line["steering"]) for line in found[1:]] == [("cruise", "straight"), ("stop", "left")]
    assert main(["explain", write_csv(tmp_path / "bad.csv", QUEUE, lambda t: "stop" if t < 2 else "fly")]) == 1
    assert "at t = 2: 'fly' is not an action" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "child", "--actor", "99"], "has no road user '99'"),
        (["explain", "child", "--why-not", "fly"], "is not an action"),
        (["explain", "child", "--model", "nowhere"], "there is no explainer.npz in nowhere"),
        (["explain", "child", "--model", "."], "is not a model"),
        (["eval", "explainer", "child", "--labels", "explainer.npz"], "line 1"),
        (["train", "explainer", "child", "--out", "."], "exists"),
        (["train", "explainer", "empty-road", "--only", "x"], "none of the 1 drives"),
    ],
)
def test_bad_input_gets_one_clear_message(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "explainer.npz").write_text("not a model")
    assert main(arguments) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("reach", [0.5, 4.0])
def test_training_moves_a_roles_reach_towards_what_the_drivers_show(reach):
    rng, person = np.random.default_rng(0), ROLES.index("person")
    aside = rng.uniform(0, 6, 1500)
    held = (rng.random(1500) < 0.9 * expit(4 * (reach - aside))) | (rng.random(1500) < 0.1)
    bags = [Bag(5.0, False, [person], [(1, 0, side, 0, 0)], back) for side, back in zip(aside, held, strict=True)]
    guessed, learnt = (-weights[person, 0] / weights[person, 2] for weights in (first_weights(), fit_weights(bags)))
    assert abs(learnt - reach) < 0.5 * abs(guessed - reach)


def test_a_retrained_model_is_taken_by_path(tmp_path, capsys):
    lines(capsys, "train", "explainer", "crossing", "lead-brakes", "cut-in", "--out", tmp_path / "mine")
    assert any(
        "because pedestrian 21" in line for line in lines(capsys, "explain", "child", "--model", tmp_path / "mine")
    )
    found = lines(capsys, "explain", "child", "--model", tmp_path / "mine", "--method", "Logistic-Regression", "--json")
    assert json.loads(found[-1])["causes"] or json.loads(found[-1])["against"]


def test_eval_scores_labelled_moments(tmp_path, capsys):
    moments = [
        {"drive": "crossing", "t": 6.5, "kind": "crossing", "causes": ["17"]},
        {"drive": "crossing", "t": 6.5, "kind": "lead", "causes": ["8"]},
        {"drive": "red-light", "t": 6.0, "kind": "none", "causes": []},
    ]
    (tmp_path / "l.jsonl").write_text("\n".join(map(json.dumps, moments)))
    found = lines(
        capsys, "eval", "explainer", "crossing", "red-light", "--labels", tmp_path / "l.jsonl", "--table", "causes"
    )
    assert "| blame | 50 | 0 | 100 | – | 100 |" in found


def test_on_the_even_nuscenes_scenes_the_default_beats_the_nearest_in_the_lane(data):
    moments = [moment for moment in read_moments(LABELS) if int(moment.drive[-1]) % 2 == 0]
    names = {moment.drive for moment in moments}
    drives = {d.name: list(tracks_of(d)) for d in drives_in(data("nuscenes-val150")) if d.name in names}

    def scores(method, seed=None):
        found = summary(judge(QxgBuilder(), Explainer(ExplainerSettings(method)), drives, moments, seed))
        return np.array([np.mean(found["top-1"]), np.mean(found["abstention"])])

    assert (scores("blame") >= 0.88).all()
    assert (scores("blame") > scores("nearest_in_lane")).all()
    assert (scores("blame", seed=0) >= 0.85).all()


def test_on_kitti_two_and_ten_hertz_tell_the_same_story(data):
    drives = [list(tracks_of(d)) for d in drives_in(data("tracks") / "kitti")]
    found = steadiness(QxgBuilder(), Explainer(), drives)
    assert found["% of frames with the same action at 2 Hz"] > 88
    assert found["% of frames with the same cause at 2 Hz"] > 88
    assert found["failures to react a minute"] == 0
