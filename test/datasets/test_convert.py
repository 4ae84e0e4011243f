import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest
import yaml
from layouts import converters
from layouts.nuscenes import key_frames, write_download

from hats.cli.main import main
from hats.datasets.bags.writing import write_bag
from hats.datasets.opening import open_drive
from hats.datasets.replay import has_own_masks, messages_of, time_shift
from hats.depth.inverse_depth import InverseDepth
from hats.panoptic.entities import Panoptic
from hats.scene.camera import Picture
from hats.scene.tracks import Tracks

CSV = "t,id,class,x,y,z,length,width,height,yaw\n" + "".join(
    f"{n / 10},ego,truck,{n},0,1.5,9,2.5,3,0\n{n / 10},1,car,40,1,0.8,4,2,1.6,3\n" for n in range(-5, 20)
)


def assert_same(drive, bag, count=None, masks=False):
    for ours, theirs in zip(islice(drive.events(masks=masks), count), bag.events(masks=masks), strict=True):
        assert type(ours) is type(theirs) and ours.stamp + time_shift(drive) == theirs.stamp
        if isinstance(ours, Tracks):
            assert ours.ids == theirs.ids and (ours.classes == theirs.classes).all()
            np.testing.assert_allclose(theirs.boxes, ours.boxes, atol=1e-9)
        elif isinstance(ours, Picture):
            assert (ours.rgb == theirs.rgb).all() and ours.camera.calibrated == theirs.camera.calibrated
            np.testing.assert_allclose(theirs.camera.rays(0, 0), ours.camera.rays(0, 0), atol=1e-9)
        elif isinstance(ours, InverseDepth):
            assert ours.source == theirs.source
            np.testing.assert_allclose(theirs.values, ours.values, atol=1e-5)
        elif isinstance(ours, Panoptic):
            assert (np.r_[255, ours.classes][ours.ids] == np.r_[255, theirs.classes][theirs.ids]).all()


@pytest.fixture
def csv(tmp_path):
    (tmp_path / "drive.csv").write_text(CSV)
    return tmp_path / "drive.csv"


def convert(source, out, *more):
    return main(["convert", str(source), "--out", str(out), *more])


def test_a_csv_survives_the_trip_with_its_egos_size(csv, tmp_path):
    assert convert(csv, tmp_path / "bag") == 0
    assert_same(open_drive(csv), open_drive(tmp_path / "bag"))
    assert open_drive(tmp_path / "bag").body == open_drive(csv).body


def test_nuscenes_survives_the_trip_with_its_camera_and_lidar(tmp_path):
    root = write_download(tmp_path / "nuscenes")
    assert convert(root, tmp_path / "bag") == 0
    assert_same(open_drive(root), open_drive(tmp_path / "bag"))


def test_real_stereo_frames_survive_the_trip_each_with_its_own_camera(data, tmp_path):
    aachen = data("cityscapes-stereo/leftImg8bit/train/aachen")
    assert convert(aachen, tmp_path / "bag") == 0
    assert_same(open_drive(aachen), open_drive(tmp_path / "bag"))


def test_a_simulated_drive_brings_its_masks_along(tmp_path):
    drive = open_drive("crossing")
    write_bag(islice(messages_of(drive), 7), tmp_path / "bag")
    bag = open_drive(tmp_path / "bag")
    assert has_own_masks(drive) and has_own_masks(bag)
    assert [type(event) for event in bag.events(masks=True)] == [Tracks, InverseDepth, Panoptic, Picture]
    np.testing.assert_array_equal(
        *(next(e for e in each.events(masks=True) if isinstance(e, Panoptic)).ids for each in (drive, bag))
    )


def test_the_bag_has_what_humbles_and_jazzys_players_ask_of_one(tmp_path):
    convert(write_download(tmp_path / "nuscenes"), tmp_path / "bag", "--jpeg")
    metadata = yaml.safe_load((tmp_path / "bag/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (metadata["version"], metadata["storage_identifier"]) == (8, "sqlite3") and metadata["custom_data"]
    qos = {
        each["topic_metadata"]["name"]: each["topic_metadata"]["offered_qos_profiles"]
        for each in metadata["topics_with_message_count"]
    }
    assert [yaml.safe_load(qos[topic])[0]["durability"] for topic in ("/tf_static", "/camera/image/compressed")] == [
        1,
        2,
    ]
    with closing(sqlite3.connect(tmp_path / "bag" / metadata["relative_file_paths"][0])) as database:
        assert dict(database.execute("SELECT name, offered_qos_profiles FROM topics")) == qos


def test_rclpy_reads_every_message_that_is_written(tmp_path):
    pytest.importorskip("vision_msgs.msg")
    from rclpy.serialization import deserialize_message

    seen = {}
    for message in [
        *islice(messages_of(open_drive("crossing")), 7),
        *islice(messages_of(open_drive(write_download(tmp_path))), 9),
    ]:
        package, _, name = message.type_name.split("/")
        seen[message.topic] = deserialize_message(message.data, getattr(pytest.importorskip(f"{package}.msg"), name))
    assert seen["/camera/disparity"].image.encoding == "32FC1" and seen["/lidar/points"].width == 200
    assert seen["/tf_static"].transforms[0].child_frame_id == seen["/camera/image"].header.frame_id
    assert seen["/odom"].header.stamp == seen["/tracked_objects"].header.stamp


def test_a_late_start_still_sends_the_calibration_first(tmp_path):
    drive = open_drive(write_download(tmp_path))
    first = list(islice(messages_of(drive, start=1.0), 3))
    assert [message.topic for message in first] == ["/tf_static", "/camera/camera_info", "/camera/image"]
    assert first[0].stamp == drive.origin + 965_000_000


@pytest.mark.parametrize("kind", ["sqlite3", "mcap", "ros1", "video"])
def test_seeking_to_a_late_start_gives_the_same_frames_as_reading_up_to_it(tmp_path, kind, caplog):
    root, path = (
        write_download(tmp_path / "nuscenes"),
        tmp_path / {"mcap": "a.mcap", "ros1": "a.bag", "video": "a.avi"}.get(kind, "a"),
    )
    if kind == "sqlite3":
        convert(root, path)
    elif kind == "video":
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 5, (32, 32))
        for grey in range(0, 250, 5):
            writer.write(np.full((32, 32, 3), grey, np.uint8))
        writer.release()
    else:
        (converters.watonomous if kind == "mcap" else converters.clynamen)(path, key_frames(root, "scene-0001"))
    whole, late = (
        [
            each
            for each in messages_of(open_drive(path), start=start)
            if each.topic in ("/camera/image", "/tracked_objects")
        ]
        for start in (0, 4)
    )
    assert late and late == [each for each in whole if each.stamp >= whole[0].stamp + 4 * 10**9] and not caplog.messages


def test_a_misspelt_parameter_stops_the_command(csv, tmp_path, capsys):
    (tmp_path / "car.yaml").write_text("max_boxs: 3")
    for more in (["--params", str(tmp_path / "car.yaml")], ["--set", "max_boxs=3"]):
        assert convert(csv, tmp_path / "bag", *more) == 1 and "did you mean max_boxes" in capsys.readouterr().err


def test_nothing_is_overwritten_unasked(csv, tmp_path, capsys):
    convert(csv, tmp_path / "bag")
    (tmp_path / "bag/notes.txt").write_text("mine")
    assert convert(csv, tmp_path / "bag") == 1 and "--overwrite" in capsys.readouterr().err
    assert convert(tmp_path / "bag", tmp_path / "bag", "--overwrite") == convert(csv, csv, "--overwrite") == 1
    assert convert(csv, tmp_path / "bag", "--overwrite") == 0
    assert (tmp_path / "bag/notes.txt").read_text() == "mine" and csv.read_text() == CSV


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_convert_leaves_no_bag(tmp_path, number):
    command = [sys.executable, "-m", "hats", "convert", "demo", "--out", str(tmp_path / "bag")]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not any(file.stat().st_size > 10**6 for file in tmp_path.glob(".*/bag/*.db3")):
            time.sleep(0.02)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read() and process.wait() != 0
    assert not (tmp_path / "bag").exists() and not list(tmp_path.rglob("metadata.yaml"))
    assert number == signal.SIGKILL or not list(tmp_path.iterdir())
