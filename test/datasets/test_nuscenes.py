import shutil

import numpy as np
import pytest
from layouts.nuscenes import write_download

from hats.datasets import nuscenes, nuscenes_tables
from hats.datasets.opening import open_drive
from hats.depth.inverse_depth import InverseDepth
from hats.scene.camera import Picture
from hats.scene.classes import TRACK_CLASSES
from hats.scene.errors import InputError
from hats.scene.tracks import Tracks


@pytest.fixture(scope="module")
def download(tmp_path_factory):
    return write_download(tmp_path_factory.mktemp("nuscenes"))


def test_a_download_gives_boxes_lidar_and_the_front_cameras_sweeps_in_order(download):
    events = list(open_drive(download / "v1.0-mini").events())
    assert [type(event) for event in events[:5]] == [Picture, Tracks, InverseDepth, Picture, Picture]
    assert [event.stamp for event in events] == sorted(event.stamp for event in events)
    assert np.abs(events[0].rgb.astype(int) - (200, 90, 20)).max() < 4
    assert np.allclose(1 / events[2].values[events[2].values > 0], 10)


def test_on_a_slope_boxes_still_stand_on_the_egos_ground(download):
    for tracks in open_drive(download).events(camera=False):
        assert np.ptp(tracks.boxes[:, 2] - tracks.boxes[:, 5] / 2) < 1e-6


def test_tables_read_in_small_pieces_give_the_same_rows(download, monkeypatch):
    def rows():
        return list(nuscenes_tables.rows_of(download / "v1.0-mini", nuscenes_tables.SampleAnnotation))

    whole = rows()
    monkeypatch.setattr(nuscenes_tables, "_PIECE", 101)
    assert rows() == whole and len(whole) > 50


def test_scenes_are_found_across_versions_and_by_number(tmp_path):
    write_download(write_download(tmp_path), "v1.0-trainval", "scene-0002")
    assert [drive.name for drive in nuscenes.drives_in(tmp_path)] == ["scene-0001", "scene-0002"]
    assert open_drive(tmp_path, "2").name == "scene-0002"
    for scene in (None, "scene-0003"):
        with pytest.raises(InputError, match="--scene with one of scene-0001, scene-0002"):
            open_drive(tmp_path, scene)


def test_an_unreadable_image_gives_one_message_and_the_drive_goes_on(download, tmp_path, caplog):
    root = shutil.copytree(download, tmp_path / "copy")
    images = sorted(root.glob("*/CAM_FRONT/*"))
    images[3].write_bytes(b"not a picture")
    assert sum(isinstance(event, Picture) for event in open_drive(root).events()) == len(images) - 1
    assert len(caplog.messages) == 1 and images[3].name in caplog.text
    (root / "v1.0-mini/ego_pose.json").unlink()
    with pytest.raises(InputError, match=r"ego_pose\.json is missing"):
        open_drive(root)


def test_the_real_tables_give_every_box_with_cars_longer_than_wide_and_driving_forwards(data, caplog):
    drives = [list(drive.events(camera=False)) for drive in nuscenes.drives_in(data("nuscenes-mini"))]
    frames = [tracks for drive in drives for tracks in drive]
    assert (len(frames), sum(len(tracks.ids) - 1 for tracks in frames), caplog.messages) == (404, 18538, [])
    cars = np.vstack([tracks.boxes[tracks.classes == TRACK_CLASSES.index("car")] for tracks in frames])
    assert (cars[:, 3] > cars[:, 4]).mean() > 0.99
    ego = np.array([tracks.boxes[0] for tracks in drives[1]])
    travel = np.diff(ego[:, 0] + 1j * ego[:, 1])
    assert np.abs(np.angle(travel * np.exp(-1j * ego[1:, 6]))).max() < 0.2
