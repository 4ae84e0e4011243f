import cv2
import numpy as np
import pytest
from PIL import Image

from hats.datasets.opening import open_drive
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings


def film(path, codec):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*codec), 25, (160, 96))
    for number in range(30):
        writer.write(
            cv2.circle(np.full((96, 160, 3), (20, 90, 200), np.uint8), (40 + 3 * number, 60), 9, (0, 0, 0), -1)
        )
    writer.release()
    return path


def test_a_video_keeps_its_times_and_colours_and_says_what_it_assumes(tmp_path):
    drive = open_drive(film(tmp_path / "DASH.MP4", "mp4v"), settings=DriveSettings(camera_fov=90.0))
    pictures = list(drive.events())
    assert [picture.stamp for picture in pictures] == [number * 40_000_000 for number in range(30)]
    assert np.abs(pictures[0].rgb[5, 5].astype(int) - (200, 90, 20)).max() < 8
    assert pictures[3].name == "DASH_000003" and pictures[0].camera.fx == pytest.approx(80)
    assert not pictures[0].camera.calibrated and "90°" in drive.notes[0]


def test_a_video_cut_short_gives_what_it_has_and_says_so(tmp_path, caplog):
    path = film(tmp_path / "dash.avi", "MJPG")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert 5 < len(list(open_drive(path).events())) < 30
    assert len(caplog.messages) == 1 and "cut short" in caplog.text


def test_photos_come_upright_in_number_order_past_an_unreadable_one(tmp_path, caplog):
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (30, 40)).save(tmp_path / "Straße 10.JPG", exif=turned)
    Image.new("RGBA", (40, 30)).save(tmp_path / "Straße 9.png")
    Image.new("L", (40, 30)).save(tmp_path / "Straße 9.jpg")
    (tmp_path / "Straße 1.jpg").write_text("<html>")
    (tmp_path / "._Straße 9.png").write_text("macOS")
    pictures = list(open_drive(tmp_path).events())
    assert [picture.name for picture in pictures] == ["Straße 9", "Straße 9.png", "Straße 10"]
    assert {picture.rgb.shape for picture in pictures} == {(30, 40, 3)} and len(caplog.messages) == 1


@pytest.mark.parametrize(
    ("name", "named"),
    [("a.jpg", "damaged"), ("a.mp4", "damaged"), ("a.xlsx", "a tracks CSV"), ("a.db3", "cannot be read as a bag"),
     ("a.mcap", "cannot be read as a bag"), ("a.bag", "rosbag reindex")],
)  # fmt: skip
def test_a_file_that_is_not_what_it_seems_is_named(tmp_path, name, named):
    (tmp_path / name).write_text("nothing of the kind, " * 50)
    with pytest.raises(InputError, match=named):
        list(open_drive(tmp_path / name).events())


def test_a_wrong_path_an_empty_folder_and_a_folder_of_drives_each_say_what_to_give(tmp_path):
    with pytest.raises(InputError, match=r"does not exist.*crossing"):
        open_drive(tmp_path / "nowhere")
    with pytest.raises(InputError, match="is not a tracks CSV"):
        open_drive(tmp_path)
    (tmp_path / "0001.csv").touch()
    with pytest.raises(InputError, match=r"name one, such as .*0001\.csv"):
        open_drive(tmp_path)
