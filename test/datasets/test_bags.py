import numpy as np
import pytest
from layouts import converters, nuscenes, ros
from rosbags.rosbag2 import CompressionMode, StoragePlugin

from hats.datasets.bags.bag import Bag
from hats.datasets.bags.checkup import check_bag
from hats.datasets.opening import open_drive
from hats.depth.inverse_depth import InverseDepth
from hats.messages.inputs.ego_motion import EgoMotion
from hats.scene.camera import Picture
from hats.scene.errors import InputError
from hats.scene.input_settings import Frames
from hats.scene.motion import Motion
from hats.scene.tracks import Tracks

T, STEP = 1_700_000_000 * 10**9, 10**8
GREY = np.full((12, 16, 3), 128, np.uint8)


def records(frames=range(24), frame="base_link"):
    for number in frames:
        stamp = T + number * STEP
        yield stamp + 1000, "/car/odom", ros.odometry(stamp, (1 + number, 0, 0))
        yield stamp + 2000, "/car/objects", ros.detections(stamp, frame, ros.detection("7", "car", (10, 0, 1)))


def positions(path):
    return [tracks.boxes[1, 0] for tracks in open_drive(path).events()]


def of_kind(drive, kind):
    return [event for event in drive.events() if isinstance(event, kind)]


@pytest.mark.parametrize("metadata", [True, False])
@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("SQLITE3", None),
        ("SQLITE3", "FILE"),
        ("SQLITE3", "MESSAGE"),
        ("MCAP", None),
        ("MCAP", "FILE"),
        ("MCAP", "STORAGE"),
    ],
)
def test_every_container_and_compression_is_read_with_or_without_metadata(tmp_path, storage, compression, metadata):
    mode = compression and CompressionMode[compression]
    path = ros.write_rosbag2(tmp_path / "bag", records(), mode, storage_plugin=StoragePlugin[storage])
    if not metadata:
        (path / "metadata.yaml").unlink()
    assert positions(path.rename(tmp_path / "run #2? 100%")) == list(range(11, 35))


def test_a_split_bag_is_joined_in_number_order_and_a_lost_part_is_named(tmp_path):
    for part in range(12):
        ros.write_mcap(tmp_path / f"run_{part}.mcap", records([2 * part, 2 * part + 1]))
    assert positions(tmp_path) == list(range(11, 35))
    (tmp_path / "metadata.yaml").write_text("relative_file_paths:\n - run_0.mcap\n - run_12.mcap")
    assert any("run_12.mcap, which the folder lacks" in note for note in open_drive(tmp_path).notes)


def test_unrelated_bags_in_one_folder_are_not_joined(tmp_path):
    for name in ("scene-0061", "scene-0103"):
        ros.write_mcap(tmp_path / f"{name}.mcap", records())
    with pytest.raises(InputError, match="folder of bags: name one"):
        open_drive(tmp_path)


def test_an_mcap_file_cut_by_a_power_loss_is_read_as_far_as_it_goes(tmp_path):
    path = ros.write_mcap(tmp_path / "run.mcap", records(), chunk_size=2000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    read = positions(path)
    assert len(read) > 5 and read == list(range(11, 11 + len(read)))
    assert any("cut short" in note for note in open_drive(path).notes)


def test_a_damaged_message_is_one_warning_and_the_drive_goes_on(tmp_path, caplog):
    def describe(message):
        *about, data = ros._as_ros2(message)
        return *about, data[:-20] if message.header.stamp.nanosec == 0 and "Detection" in about[0] else data

    assert len(positions(ros.write_mcap(tmp_path / "run.mcap", records(), describe))) == 21
    assert len(caplog.messages) == 1 and "/car/objects" in caplog.text


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    root = nuscenes.write_download(tmp_path_factory.mktemp("nuscenes"))
    return open_drive(root), nuscenes.key_frames(root, "scene-0001")


@pytest.mark.parametrize("write", [converters.watonomous, converters.foxglove])
def test_a_converters_front_camera_and_lidar_come_out_as_from_the_tables(scene, write, tmp_path, caplog):
    tables, frames = scene
    drive = open_drive(write(tmp_path / "scene.mcap", frames))
    assert drive.topics["tracks"] == "/markers/annotations" and not caplog.messages
    assert [event.stamp for event in drive.events()] == sorted(event.stamp for event in drive.events())
    for ours, theirs in zip(of_kind(tables, Picture)[::2], of_kind(drive, Picture), strict=True):
        assert ours.stamp == theirs.stamp and (ours.rgb == theirs.rgb).all() and theirs.camera.calibrated
        assert (theirs.camera.fx, theirs.camera.cy) == pytest.approx((ours.camera.fx, ours.camera.cy))
        np.testing.assert_allclose(theirs.camera.pose, ours.camera.pose, atol=1e-9)
    for ours, theirs in zip(of_kind(tables, InverseDepth), of_kind(drive, InverseDepth), strict=True):
        np.testing.assert_allclose(theirs.values, ours.values, atol=1e-6)


def test_a_ros_1_bag_with_no_boxes_calibration_or_twist_gives_pictures_and_motion(scene, tmp_path):
    tables, frames = scene
    drive = open_drive(converters.clynamen(tmp_path / "103.bag", frames))
    picture, notes = of_kind(drive, Picture)[0], "\n".join(drive.notes)
    assert drive.topics["image"] == "/cam_front/raw" and "no tracked boxes" in notes and "no CameraInfo" in notes
    assert (picture.rgb == of_kind(tables, Picture)[0].rgb).all()
    assert picture.camera.pose[:3, 3].tolist() == [1.7, 0, 1.5] and not picture.camera.calibrated
    true_speed = 2 * np.linalg.norm(np.subtract(frames[1].ego.position, frames[0].ego.position))
    assert of_kind(drive, Motion)[0].speed == pytest.approx(true_speed, rel=0.01)


def test_the_cityscapes_streamers_layout_gives_the_left_camera_and_its_twist(tmp_path):
    sent = []
    for stamp in range(T, T + 3 * STEP, STEP):
        sent += [
            (stamp, f"/cityscape/{side}/image_raw", ros.image(stamp, f"{side}_image", GREY, "bgr8"))
            for side in ("front", "right")
        ]
        info = ros.camera_info(stamp, "front_image", 16, 12, [20, 0, 8, 0, 20, 6, 0, 0, 1], d=[0] * 5)
        sent.append((stamp + 9, "/cityscape/front/camera_info", info))
        sent.append((stamp + 19, "/cityscape/odom", ros.odometry(stamp, (0, 0, 0), frame="odom", twist=(6.1, 0.02))))
    drive = open_drive(ros.write_rosbag2(tmp_path / "bag", sent))
    assert drive.topics["image"] == "/cityscape/front/image_raw" and any("no transform" in note for note in drive.notes)
    assert [picture.camera.fx for picture in of_kind(drive, Picture)] == [20] * 3
    assert [(motion.speed, motion.yaw_rate) for motion in of_kind(drive, Motion)] == [(6.1, 0.02)] * 3


def test_a_ros_1_stereo_bag_is_read_by_its_capital_field_names(tmp_path):
    disparity = ros.make(
        "stereo_msgs/DisparityImage", True, header=ros.header(T, "cam"), f=20.0, T=0.5,
        image=ros.image_fields(T, "cam", np.ones((12, 16), np.float32), "32FC1"),
    )  # fmt: skip
    info = ros.camera_info(T, "cam", 16, 12, [20, 0, 8, 0, 20, 6, 0, 0, 1], ros1=True)
    sent = {
        "/left/image_rect": ros.image(T, "cam", GREY, "rgb8", ros1=True),
        "/left/camera_info": info,
        "/disparity": disparity,
    }
    depth, picture = open_drive(ros.write_ros1(tmp_path / "a.bag", [(T, *each) for each in sent.items()])).events()
    assert np.allclose(depth.values, 0.1) and picture.camera.fx == 20


def test_a_type_that_the_bag_defines_with_other_fields_is_named(tmp_path, caplog):
    def describe(message):
        name, kind, definition, *rest = ros._as_ros2(message)
        return name, kind, definition.replace(b"child_frame_id", b"child"), *rest

    with pytest.raises(InputError, match="no frame"):
        positions(ros.write_mcap(tmp_path / "run.mcap", records(), describe))
    assert "/car/odom" in caplog.messages[0] and "child_frame_id" in caplog.messages[0]


def test_a_camera_with_its_own_clock_is_brought_to_the_boxes_and_said(tmp_path):
    pictures = [
        (T + n * STEP + 2000, "/image", ros.image(55 * 10**9 + n * STEP, "cam", GREY, "rgb8")) for n in range(24)
    ]
    drive = open_drive(ros.write_mcap(tmp_path / "run.mcap", [*records(), *pictures]))
    assert [picture.stamp for picture in of_kind(drive, Picture)] == [tracks.stamp for tracks in of_kind(drive, Tracks)]
    assert any("/image has another clock" in note for note in drive.notes)


def test_boxes_that_can_never_be_placed_are_an_error_and_the_doctor_says_why(tmp_path):
    path = ros.write_rosbag2(tmp_path / "bag", records(frame="velodyne"))
    with pytest.raises(InputError, match="no frame"):
        positions(path)
    findings = check_bag(path)
    assert [finding.level for finding in findings if "/car/objects" in finding.text] == ["ok", "error"]
    assert all(finding.remedy for finding in findings if finding.level != "ok")
    assert all(any(words in finding.text for finding in findings) for words in ("'velodyne'", "no camera", "Humble"))


@pytest.mark.parametrize(
    ("name", "count"),
    [("autoware_ego_trajectory", 2130), ("nav2_turtlebot", 8197), ("tf_example", 518), ("cdr_test_sqlite3", 7),
     ("cdr_test_mcap", 7), ("split_mcap", 6074), ("empty", 0)],
)  # fmt: skip
def test_other_peoples_bags_are_read_whole_and_told_what_they_lack(data, name, count):
    bag = Bag(data("rosbags") / name, pytest.fail)
    assert sum(1 for _ in bag.records(bag.channels)) == sum(each.count for each in bag.channels.values()) == count
    (finding,) = check_bag(bag.path)
    assert finding.level == "error" and "neither tracked boxes nor camera images" in finding.text


def test_a_real_robots_speed_from_tf_alone_agrees_with_its_odometry(data):
    bag, motion, errors = Bag(data("rosbags/nav2_turtlebot"), pytest.fail), EgoMotion(Frames(), pytest.fail), []
    for topic, _, raw in bag.records(["/tf", "/tf_static", "/odom"]):
        message = bag.decode(topic, raw)
        if topic != "/odom":
            motion.observe(topic[1:], message)
        elif abs(speed := message.twist.twist.linear.x) > 0.1:
            stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
            errors += [abs(found.speed - speed) for found in [motion.motion_at(stamp)] if found]
    assert len(errors) > 1000 and np.median(errors) < 0.02
