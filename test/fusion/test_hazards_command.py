import json

import cv2
import numpy as np
import pytest

from hats.cli.main import main
from hats.datasets.opening import drives_in
from hats.fusion.fuser import Fuser
from hats.qxg.builder import QxgBuilder
from hats.scene.classes import ENTITY_CLASSES


def lines(capsys, *words):
    assert main(["hazards", *map(str, words), "--json"]) == 0
    return [json.loads(line, parse_constant=pytest.fail) for line in capsys.readouterr().out.splitlines()]


def test_json_has_one_line_a_frame_with_the_highest_priority_first(capsys):
    frames = lines(capsys, "lead-brakes", "--no-camera")
    assert [frame["t"] for frame in frames] == pytest.approx(np.arange(len(frames)) / 10)
    alert = next(hazard for frame in frames for hazard in frame["hazards"] if hazard["severity"] == "imminent")
    expected = {"track": "3", "entity": None, "class": "car", "mechanism": "rear_end", "side": "front"}
    assert alert.items() >= expected.items() and alert["ttc"] <= 2 and alert["distance"] > 0
    for frame in frames:
        priorities = [hazard["priority"] for hazard in frame["hazards"]]
        assert priorities == sorted(priorities, reverse=True) and frame["camera_state"] == "absent"


def test_people_are_told_only_what_changes(capsys):
    assert main(["hazards", "crossing", "--no-camera"]) == 0
    out = capsys.readouterr().out
    assert out.count("IMMINENT pedestrian 17") == out.count("! no camera") == 1 and len(out.splitlines()) < 20


def test_out_writes_an_overlay_an_id_map_and_every_entity(capsys, tmp_path, data):
    name = "zurich_000001_000019"
    (frame,) = lines(capsys, data("cityscapes"), "--scene", name, "--masks", "ground-truth", "--out", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"{name}.{kind}" for kind in ("ids.png", "json", "overlay.png")
    ]
    ids = cv2.imread(str(tmp_path / f"{name}.ids.png"), cv2.IMREAD_UNCHANGED)
    entities = json.loads((tmp_path / f"{name}.json").read_text())["entities"]
    assert (ids.dtype, ids.shape) == (np.uint16, (512, 1024))
    assert {entity["id"] for entity in entities} == set(np.unique(ids)) - {0}
    assert all(e["class"] in ENTITY_CLASSES and e["relevant"] == (e["severity"] is not None) for e in entities)
    assert {e["id"] for e in entities if e["relevant"]} == {hazard["entity"] for hazard in frame["hazards"]} != set()


def test_a_loose_photo_is_named_by_its_stem_and_keeps_its_size(capsys, tmp_path):
    cv2.imwrite(str(tmp_path / "my photo.v2.jpg"), np.zeros((700, 1300, 3), np.uint8))
    (frame,) = lines(capsys, tmp_path / "my photo.v2.jpg", "--out", tmp_path / "out")
    assert frame["camera_condition"] == "dark"
    for kind in ("ids", "overlay"):
        assert cv2.imread(str(tmp_path / "out" / f"my photo.v2.{kind}.png")).shape[:2] == (700, 1300)


def test_masks_that_do_not_exist_are_refused_and_leave_nothing(capsys, tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), np.zeros((32, 64, 3), np.uint8))
    assert (
        main(["hazards", str(tmp_path / "photo.png"), "--masks", "ground-truth", "--out", str(tmp_path / "out")]) == 1
    )
    assert "photo has no ground-truth masks" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["photo.png"]


def test_real_drives_without_a_crash_raise_under_half_an_alert_a_minute(data):
    alerts, minutes = 0, 0.0
    for drive in drives_in(data("nuscenes-mini")):
        builder, fuser, before = QxgBuilder(), Fuser(), set()
        for tracks in drive.events(camera=False):
            fuser.observe_frame(builder.update(tracks))
            now = {hazard.track for hazard in fuser.hazards().hazards if hazard.severity == "imminent"}
            alerts, before = alerts + len(now - before), now
        minutes += (tracks.stamp - drive.origin) / 60e9
    assert alerts / minutes < 0.5
