from dataclasses import replace

import cv2
import numpy as np
import pytest
from streets import camera, street

from hats.datasets.cityscapes import frames_in
from hats.panoptic.condition import ConditionMonitor
from hats.panoptic.ground_truth import from_instance_ids
from hats.panoptic.scoring import PanopticScore
from hats.panoptic.segmenter import Segmenter, SegmenterSettings
from hats.scene.camera import CameraGuess, Picture
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING
from hats.scene.errors import InputError
from hats.weights import SHIPPED


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter()


def test_the_shipped_model_segments_cities_that_it_never_saw_and_not_the_bonnet(segmenter, data):
    score = PanopticScore()
    for frame in frames_in(data("cityscapes"), "val")[::8]:
        panoptic, truth = segmenter.segment(frame.picture()), frame.instance_ids()
        score.add(panoptic, truth)
        assert np.mean(np.append(0, panoptic.classes)[panoptic.ids[truth == 1]] >= FIRST_THING) < 0.1
    figures = score.summary()
    assert figures["mIoU"] > 52 and figures["PQ"] > 32 and figures["near vehicles seen"] > 90


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (640, 480), (1080, 1920), (4000, 500), (3840, 2160)])
def test_a_picture_of_any_shape_keeps_its_shape_and_every_id_has_a_class(segmenter, size):
    rgb = cv2.resize(street(camera(), [("car", 10, 0)])[0].rgb, size)
    panoptic = segmenter.segment(Picture(0, rgb, CameraGuess().camera(*size)))
    assert panoptic.ids.shape == panoptic.rgb.shape[:2] == (panoptic.camera.height, panoptic.camera.width)
    assert panoptic.camera.width / panoptic.camera.height == pytest.approx(size[0] / size[1], rel=0.01)
    assert max(panoptic.ids.shape) <= 1024 and panoptic.ids.max() <= len(panoptic.classes)


def test_a_users_bonnet_mask_removes_what_lies_on_it_and_keeps_the_lead_vehicle(tmp_path):
    picture, coded = street(camera(), [("car", 6, 0)])
    coded[470:], mask = 27005, np.zeros((128, 256), np.uint8)
    mask[110:] = 255
    cv2.imwrite(str(tmp_path / "bonnet.png"), mask)
    masked = Segmenter(SegmenterSettings(bonnet_mask=str(tmp_path / "bonnet.png")), lazy=True)
    panoptic = masked.segment(picture, from_instance_ids(picture, coded))
    assert [ENTITY_CLASSES[label] for label in panoptic.classes if label >= FIRST_THING] == ["car"]
    assert not panoptic.ids[440:].any()


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"model": "nowhere.safetensors"}, "cannot load the segmenter model nowhere"),
        ({"model": __file__}, "cannot load the segmenter model"),
        ({"model": str(SHIPPED / "hazard.safetensors")}, "holds hazard, not a segmenter"),
        ({"bonnet_mask": "nowhere.png"}, "not a readable image"),
    ],
)
def test_what_cannot_be_loaded_stops_start_up(settings, complaint):
    with pytest.raises(InputError, match=complaint):
        Segmenter(SegmenterSettings(**settings))


def test_a_black_blinded_or_frozen_camera_is_reported_and_recovers():
    rgb, noise = street(camera(), [("car", 10, 0)])[0].rgb, np.random.default_rng(0).integers(0, 12, (512, 1024, 3))
    frames = [rgb, noise, 255 - noise // 3, 128 + noise, rgb, rgb, rgb, rgb + noise]
    monitor = ConditionMonitor()
    conditions = [monitor.observe(n * 500_000_000, frame.astype(np.uint8)) for n, frame in enumerate(frames)]
    assert conditions == ["ok", "dark", "blinded", "blinded", "ok", "ok", "frozen", "ok"]


def test_the_scores_follow_the_benchmarks_definitions():
    picture, coded = street(camera(), [("car", 12, 0), ("car", 12, 3), ("person", 12, -3)])
    guessed = np.where(coded == 26001, 7, coded)
    coded[:40, :200], guessed[:40, :100] = 0, 26007  # on void, so no error
    coded[:40, 800:], guessed[:40, 800:] = 24, 24007  # on a crowd of its class, so no error
    score = PanopticScore()
    score.add(from_instance_ids(replace(picture), guessed), coded)
    assert score.by_class()["car"] == pytest.approx({"IoU": 50, "PQ": 100 / 1.5}, abs=1)
    assert score.by_class()["person"] == {"IoU": 100, "PQ": 100}
    assert (score.summary()["near vehicles seen"], score.summary()["near people apart"]) == (50, 100)
