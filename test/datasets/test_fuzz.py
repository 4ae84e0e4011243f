"""Damaged input ends in a sound result or an `InputError`, and never in any other exception."""

import os
import random
from contextlib import suppress

import cv2
import numpy as np
import pytest
from layouts import converters, nuscenes, ros

from hats.datasets.bags.checkup import check_bag
from hats.datasets.bags.writing import write_bag
from hats.datasets.opening import open_drive
from hats.datasets.replay import messages_of
from hats.messages.inputs import topics
from hats.messages.inputs.camera_assembler import DepthAssembler
from hats.messages.inputs.tracks_assembler import TracksAssembler
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import read_parameters, settings_of
from hats.scene.tracks import Tracks

ROUNDS = int(os.environ.get("HATS_FUZZ_ROUNDS", "30"))
TROUBLE = [b"", b"\0", b"\xff" * 8, b"\0" * 8, b"\0\0\0\0\0\0\xf0\x7f", b"9" * 30, b"\n", b": "]
TROUBLE += b'nan - 1e999 " , [ { &a null'.split()
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def damaged(data, rounds=ROUNDS):
    chance = random.Random(len(data))
    for _ in range(rounds):
        copy = bytearray(data)
        for _ in range(chance.choice([1, 1, 2, 8])):
            at, patch = (
                chance.randrange(len(copy) or 1),
                chance.choice([*TROUBLE, *(chance.randbytes(1) for _ in range(9))]),
            )
            copy[at : at + chance.choice([len(patch)] * 8 + [0, 3, len(copy)])] = patch
        yield bytes(copy)


def check(event):
    if isinstance(event, Tracks):
        assert np.isfinite(event.boxes).all() and (event.boxes[:, 3:6] > 0).all()
        assert event.ids[0] == "ego" and len(set(event.ids)) == len(event.ids) == len(event.boxes) == len(event.classes)
    elif hasattr(event, "camera"):
        assert (
            event.rgb.shape == (event.camera.height, event.camera.width, 3)
            and np.isfinite(event.camera.rays(0, 0)).all()
        )
    elif hasattr(event, "values"):
        assert np.isfinite(event.values).all()


def fuzz(file, path=None):
    whole = file.read_bytes()
    for data in damaged(whole):
        file.write_bytes(data)
        with suppress(InputError):
            for event in open_drive(path or file).events():
                check(event)
    file.write_bytes(whole)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    root = nuscenes.write_download(tmp_path_factory.mktemp("nuscenes"))
    for file in sorted(root.glob("s*/*/*"), key=lambda file: file.name)[8:]:
        file.unlink()
    return root, nuscenes.key_frames(root, "scene-0001")[:2]


def test_a_damaged_csv(scene, tmp_path):
    fuzz(converters.tracks_csv(tmp_path / "drive.csv", scene[1]))


@pytest.mark.parametrize("table", ["sample", "sample_data", "calibrated_sensor", "ego_pose", "sample_annotation"])
def test_a_damaged_nuscenes_table(scene, table):
    fuzz(scene[0] / "v1.0-mini" / f"{table}.json", scene[0])


@pytest.mark.parametrize("kind", [".png", ".jpg"])
def test_a_damaged_photo(tmp_path, kind):
    cv2.imwrite(str(tmp_path / f"photo{kind}"), np.arange(768, dtype=np.uint8).reshape(16, 16, 3))
    fuzz(tmp_path / f"photo{kind}")


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.mcap", converters.watonomous), ("a.mcap", converters.foxglove), ("a.bag", converters.clynamen)],
)
def test_a_damaged_bag(scene, tmp_path, name, write):
    fuzz(write(tmp_path / name, scene[1]))


def test_a_damaged_sqlite_bag_at_the_doctors(scene, tmp_path):
    write_bag(list(messages_of(open_drive(scene[0]), camera=False))[:6], tmp_path / "bag")
    for file in (tmp_path / "bag").iterdir():
        whole = file.read_bytes()
        for data in damaged(whole):
            file.write_bytes(data)
            assert check_bag(tmp_path / "bag")
        file.write_bytes(whole)


def test_a_damaged_parameter_file(tmp_path):
    text = b"/**:\n  ros__parameters:\n    ego_length: 4.5\n    max_boxes: 20\n    class_table: ['1=car']\n"
    for data in damaged(text, 10 * ROUNDS):
        (tmp_path / "car.yaml").write_bytes(data)
        with suppress(InputError):
            assert 0.2 <= settings_of(DriveSettings, read_parameters(tmp_path / "car.yaml")).ego_length <= 30


def test_damaged_messages():
    stamp, head = 10**18, ros.header(10**18, "cam")
    polygon = ros.tracked_object(bytes(16), 0, (9, 0, 0), shape=2, footprint=[(0, 0), (1, 0), (1, 2)])
    marker = {"header": head, "type": 1, "pose": ros.pose((1, 2, 3)), "scale": ros.xyz((1, 1, 1))}
    depth = ros.image_fields(stamp, "cam", np.ones((3, 4), np.float32), "32FC1")
    sound = [
        ("odom", ros.odometry(stamp, (1, 2, 0))),
        ("tf_static", ros.tf(ros.link(stamp, "base_link", "cam", (1, 0, 1), (-0.5, 0.5, -0.5, 0.5)))),
        ("camera_info", ros.camera_info(stamp, "cam", 4, 3, [5, 0, 2, 0, 5, 1, 0, 0, 1], d=[0.1, 0, 0, 0, 0])),
        ("tracks", ros.detections(stamp, "map", ros.detection("1", "car", (9, 0, 0)))),
        ("tracks", ros.make(topics.AUTOWARE, header=head, objects=[polygon])),
        ("tracks", ros.make(topics.MARKERS, markers=[marker])),
        ("image", ros.image(stamp, "cam", np.ones((3, 4, 3), np.uint8), "bgr8")),
        ("depth", ros.make(topics.IMAGE, **depth)),
        ("depth", ros.make(topics.DISPARITY, header=head, image=depth, f=5.0, t=0.5)),
        ("depth", ros.cloud(stamp, "cam", [(0, 0, 5)], "xyz")),
    ]
    sound = [(role, message.__msgtype__, ros.cdr(message)) for role, message in sound]
    for place, (_, _, whole) in enumerate(sound):
        for data in damaged(whole):
            tracker, sensors = (kind(DriveSettings(), lambda _: None) for kind in (TracksAssembler, DepthAssembler))
            for number, (role, kind, raw) in enumerate(sound):
                raw = data if number == place else raw
                with suppress(InputError):
                    if role in ("odom", "tf_static", "tracks"):
                        [check(tracks) for tracks in tracker.observe(role, kind, raw) + tracker.flush()]
                    if role in ("image", "depth"):
                        check((sensors.picture if role == "image" else sensors.depth)(kind, raw))
                    elif role != "tracks":
                        sensors.observe(role, kind, raw)
