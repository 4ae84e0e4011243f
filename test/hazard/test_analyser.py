from dataclasses import replace

import numpy as np
import pytest
from streets import camera, street

from hats.datasets.cityscapes import frames_in
from hats.datasets.opening import open_drive
from hats.depth.inverse_depth import InverseDepth
from hats.hazard.analyser import HazardAnalyser, HazardSettings
from hats.hazard.cuts import CutDetector
from hats.hazard.examples import mirrored
from hats.panoptic.entities import Panoptic
from hats.panoptic.ground_truth import from_instance_ids
from hats.scene.camera import Picture
from hats.scene.classes import ENTITY_CLASSES

SECOND = 1_000_000_000


def judged(analyser, things, lens=None, stamp=0):
    graph = analyser.analyse(from_instance_ids(*street(lens or camera(), things, stamp)))
    return sorted((entity for entity in graph.entities if entity.label in ("car", "person")), key=lambda e: e.distance)


@pytest.mark.parametrize("lens", [camera(), camera(1024, 576, 810, 1.5, 0.0), camera(640, 480, 400, 1.9, 0.08)])
def test_the_same_street_is_judged_the_same_through_any_camera(lens):
    walker, lead, aside = judged(HazardAnalyser(), [("person", 9, -0.9), ("car", 18, 0.4), ("car", 35, -12)], lens)
    assert (walker.mechanism, walker.side, walker.severity) == ("cross_traffic_conflict", "front", "imminent")
    assert (lead.mechanism, lead.side, lead.severity) == ("rear_end", "front", "caution")
    assert (aside.relevant, aside.mechanism) == (False, None)
    assert walker.priority > lead.priority > aside.priority
    assert lead.position[:2] == pytest.approx((19.7, 0), abs=1.5)


def test_left_hand_traffic_is_the_mirror_of_right_hand_traffic():
    panoptic = from_instance_ids(*street(camera(), [("car", 16, 3.3)]))
    right = HazardAnalyser().analyse(panoptic).entities
    left = HazardAnalyser(HazardSettings(left_hand_traffic=True)).analyse(mirrored(panoptic)).entities
    cars = [next(entity for entity in entities if entity.label == "car") for entities in (right, left)]
    assert [car.side for car in cars] == ["left", "right"]
    assert cars[0].mechanism == cars[1].mechanism


def test_the_path_follows_the_egos_turn_while_its_motion_is_fresh():
    analyser, things = HazardAnalyser(), [("car", 18, 3.6)]
    analyser.observe_motion(0, speed=8.0, yaw_rate=0.15)
    assert judged(analyser, things)[0].side == "front"
    assert judged(analyser, things, stamp=2 * SECOND)[0].side == "left"


def test_depth_is_used_only_while_it_is_fresh_and_holds_readings():
    analyser, panoptic = HazardAnalyser(), from_instance_ids(*street(camera(), [("car", 20, 0)]))
    analyser.observe_depth(InverseDepth(0, np.full((64, 128), 1 / 8, np.float32), "stereo"))
    analyser.observe_depth(InverseDepth(SECOND, np.zeros((64, 128), np.float32), "stereo"))
    graphs = [analyser.analyse(replace(panoptic, stamp=stamp)) for stamp in (SECOND // 20, SECOND)]
    assert [graph.depth_source for graph in graphs] == ["stereo", "ground_plane"]
    cars = [entity.distance for graph in graphs for entity in graph.entities if entity.label == "car"]
    assert cars == pytest.approx([8, 20], rel=0.08)


@pytest.mark.parametrize("count", [0, 1, 255])
def test_every_entity_is_listed_with_finite_numbers_however_many_there_are(count):
    random = np.random.default_rng(count)
    ids = np.kron(random.integers(0, count + 1, (16, 32)), np.ones((16, 16))).astype(np.uint16)
    classes = random.integers(0, len(ENTITY_CLASSES), count).astype(np.uint8)
    graph = HazardAnalyser().analyse(Panoptic(0, np.zeros((256, 512, 3), np.uint8), ids, classes, camera(512, 256)))
    assert [entity.id for entity in graph.entities] == list(range(1, count + 1))
    assert all(0 <= entity.priority <= 1 and np.isfinite(entity.distance or 0) for entity in graph.entities)


def test_a_ridden_bicycle_is_the_hazard_that_its_rider_is_and_a_parked_one_is_not():
    picture, coded = street(camera())
    coded[215:285, 490:530], coded[150:255, 492:528] = 33000, 25000
    coded[215:285, 900:1000] = 33001
    entities = HazardAnalyser().analyse(from_instance_ids(picture, coded)).entities
    (rider,), (ridden, parked) = ([one for one in entities if one.label == label] for label in ("rider", "bicycle"))
    assert rider.relevant and not parked.relevant
    assert (ridden.mechanism, ridden.side, ridden.severity) == (rider.mechanism, rider.side, rider.severity)


def test_unrelated_stills_are_cuts_even_at_ten_a_second_and_a_video_is_not(data):
    detector = CutDetector()
    stills = frames_in(data("cityscapes"), "val")[::12]
    assert np.mean([detector.observe(n * SECOND // 10, f.picture().rgb) for n, f in enumerate(stills)]) > 0.9
    events = open_drive(data("nuscenes-mini"), "scene-0916").events()
    cuts = [detector.observe(event.stamp, event.rgb) for event in events if isinstance(event, Picture)]
    assert cuts[0] and np.mean(cuts[1:]) < 0.15
