"""Every simulated scenario, through the real pipeline."""

import numpy as np
import pytest

from hats.datasets.simulator.scenarios import SCENARIOS, simulate
from hats.fusion.pipeline import Pipeline
from hats.scene.classes import SEVERITIES

LIGHTS = ("red-light", "red-light-run")
RUNS = list(enumerate(np.linspace(6, 14, 6).tolist()))


def _during(moments, answer):
    return [moment for moment in moments if answer.start <= moment.t <= answer.end]


def _hazards(moments, answer):
    found = (hazard for moment in _during(moments, answer) for hazard in moment.hazards.hazards)
    return [hazard for hazard in found if hazard.track == answer.track and (answer.track or hazard.light == "red")]


def _check(drive, moments):
    for answer in drive.answers:
        hazards = _hazards(moments, answer)
        highest = max((hazard.severity for hazard in hazards), key=SEVERITIES.index)
        assert highest == answer.severity or (answer.may_be_imminent and highest == "imminent")
        assert answer.mechanism in {hazard.mechanism for hazard in hazards}
    allowed = {answer.track for answer in drive.answers if answer.severity == "imminent" or answer.may_be_imminent}
    assert {h.track for moment in moments for h in moment.hazards.hazards if h.severity == "imminent"} <= allowed


@pytest.mark.parametrize(("seed", "speed"), RUNS)
@pytest.mark.parametrize("name", [name for name in SCENARIOS if name not in (*LIGHTS, "demo")])
def test_noisy_tracks_alone_give_the_known_answer(name, seed, speed):
    drive = simulate(name, seed, speed=speed, noise=0.15, left_hand=seed % 2 == 1)
    moments = list(Pipeline(camera=False).run(drive))
    _check(drive, moments)
    for answer in drive.answers:
        assert len({hazard.id for hazard in _hazards(moments, answer)}) == 1


@pytest.mark.parametrize("rate", [2, 20])
@pytest.mark.parametrize("name", ["crossing", "lead-brakes", "cut-in", "cyclist"])
def test_the_answer_is_the_same_at_other_rates(name, rate):
    drive = simulate(name, noise=0.05, rate=rate)
    _check(drive, list(Pipeline(camera=False).run(drive)))


def test_the_demo_names_each_pedestrian_and_finds_it_in_the_picture():
    drive = simulate("demo")
    moments = list(Pipeline(known_masks=True).run(drive))
    _check(drive, moments)
    assert not any(moment.hazards.warnings for moment in moments)
    for answer in (answer for answer in drive.answers if answer.is_cause):
        assert answer.track in {moment.hazards.cause_track for moment in _during(moments, answer)}
        for moment in (moment for moment in _during(moments, answer) if moment.graph):
            for hazard in (hazard for hazard in moment.hazards.hazards if hazard.track == answer.track):
                assert moment.graph.entities[hazard.entity - 1].label == "person"


@pytest.mark.parametrize(("seed", "speed"), [(0, 7.0), (1, 12.0)])
@pytest.mark.parametrize("name", LIGHTS)
def test_a_red_light_is_a_cause_when_the_ego_stops_and_an_alarm_when_it_does_not(name, seed, speed):
    drive = simulate(name, seed, speed=speed, noise=0.15, left_hand=seed == 1)
    moments = list(Pipeline({"left_hand_traffic": seed == 1}, known_masks=True).run(drive))
    _check(drive, moments)
    said = [moment.hazards.explanation for moment in moments]
    assert any(text.startswith("Stopped for the traffic light ahead") for text in said) == (name == "red-light")
