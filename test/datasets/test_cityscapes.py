import json

import cv2
import numpy as np
import pytest

from hats.datasets.cityscapes import CUT_STEP, FRAME_STEP, frames_in
from hats.datasets.opening import open_drive
from hats.scene.errors import InputError

CAMERA = {
    "intrinsic": {"fx": 2000, "fy": 2000, "u0": 1023.5, "v0": 511.5},
    "extrinsic": {"x": 1.7, "y": 0, "z": 1.2, "roll": 0, "pitch": 0.05, "yaw": 0, "baseline": 0.2},
}


def put(root, folder, name, content):
    path = root / folder / name.split("_")[0] / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(content).encode() if isinstance(content, dict) else cv2.imencode(".png", content)[1])
    return path


@pytest.fixture
def download(tmp_path):
    """Images at an eighth of their size, and each archive unpacked into a folder of its own."""
    photo = np.zeros((128, 256, 3), np.uint8)
    for number in (18, 19, 20):
        put(tmp_path, "sequence/leftImg8bit_sequence/train", f"ulm_000000_0000{number}_leftImg8bit.png", photo)
    put(tmp_path, "leftImg8bit/train", "ulm_000000_000019_leftImg8bit.png", photo)
    put(tmp_path, "leftImg8bit/val", "lindau_000001_000019_leftImg8bit.png", photo)
    put(tmp_path, "camera_trainvaltest/camera/train", "ulm_000000_000019_camera.json", CAMERA)
    put(tmp_path, "vehicle/train", "ulm_000000_000019_vehicle.json", {"speed": 8.5, "yawRate": 0.1})
    put(tmp_path, "disparity/train", "ulm_000000_000019_disparity.png", np.full((128, 256), 5 * 256 + 1, np.uint16))
    put(tmp_path, "gtFine/train", "ulm_000000_000019_gtFine_instanceIds.png", np.full((128, 256), 26001, np.uint16))
    return tmp_path


def test_a_sequence_runs_at_17_hz_on_its_one_calibration_and_a_still_is_a_cut(download):
    frames = frames_in(download)
    assert np.diff([frame.stamp for frame in frames]).tolist() == [CUT_STEP, FRAME_STEP, FRAME_STEP]
    cameras = [frame.picture().camera for frame in frames]
    assert [camera.calibrated for camera in cameras] == [False, True, True, True]
    assert cameras[1].fx == 250
    assert cameras[1].project(np.array([1e6, 0, 0]))[0] == pytest.approx([127.5, 63.5 - 250 * np.tan(0.05)], abs=0.01)


def test_one_city_or_image_still_finds_what_lies_beside_it(download):
    for path in (download / "leftImg8bit/train/ulm", next(download.glob("leftImg8bit/train/ulm/*"))):
        depth, motion, masks, picture = open_drive(path).events(masks=True)
        assert (motion.speed, picture.name, masks.classes.tolist()) == (8.5, "ulm_000000_000019", [13])
        assert np.allclose(1 / depth.values, 10)


def test_a_split_or_city_can_be_chosen(download):
    assert [frame.city for frame in frames_in(download, "val")] == ["lindau"]
    assert [frame.city for frame in open_drive(download, "ulm").frames] == ["ulm"] * 3
    with pytest.raises(InputError, match="its cities are lindau, ulm"):
        open_drive(download, "bonn")


def test_a_damaged_disparity_costs_only_the_depth(download, caplog, capfd):
    file = next(download.rglob("*disparity.png"))
    file.write_bytes(file.read_bytes()[:-40])
    assert sum(hasattr(event, "rgb") for event in open_drive(download).events()) == 4
    assert len(caplog.messages) == 1 and file.name in caplog.text and not capfd.readouterr().err


def test_real_disparity_puts_the_road_on_the_ground(data):
    frame = frames_in(data("cityscapes-stereo"))[0]
    inverse = frame.depth().values
    camera = frame.picture().camera.resized(*inverse.shape[::-1])
    v, u = np.nonzero((frame.instance_ids()[2::4, 2::4] == 7) & (inverse > 0.05))
    heights = camera.pose[2, 3] + camera.rays(u, v)[:, 2] / inverse[v, u]
    assert abs(np.median(heights)) < 0.1


def test_the_real_sequence_gives_its_photos_and_not_its_label_maps(data):
    frames = frames_in(data("cityscapes-sequence"))
    assert len(frames) == 14 and all(frame.files["leftImg8bit"].suffix == ".jpg" for frame in frames)
