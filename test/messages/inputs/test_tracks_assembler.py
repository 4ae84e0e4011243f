import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from layouts import ros

from hats.messages.inputs.boxes import boxes_of
from hats.messages.inputs.topics import DETECTIONS
from hats.messages.inputs.tracks_assembler import TracksAssembler
from hats.scene.classes import TRACK_CLASSES
from hats.scene.errors import InputError
from hats.scene.input_settings import TracksInput
from hats.scene.poses import about_z

T, STEP, NORTH = 1_700_000_000 * 10**9, 10**8, about_z(np.pi / 2)


class Rig:
    def __init__(self, **settings):
        self.heard = []
        self.assembler = TracksAssembler(TracksInput(**settings), self.heard.append)

    def send(self, role, message, received=0):
        return self.assembler.observe(role, message.__msgtype__, ros.cdr(message), received)

    def parked(self, message):
        self.send("odom", ros.odometry(T, (0, 0, 0)))
        (tracks,) = self.send("tracks", message, T)
        return tracks


def car_at(stamp, frame, position, quaternion=(0, 0, 0, 1)):
    return ros.detections(stamp, frame, ros.detection("7", "Car", position, quaternion))


@pytest.mark.parametrize("source", ["odom", "tf"])
@pytest.mark.parametrize(
    ("frame", "position", "quaternion"),
    [("map", (100, 210, 1), NORTH), ("base_link", (10, 0, 1), about_z(0)), ("/lidar", (0, 9, -1), NORTH)],
)
def test_a_box_lands_in_one_place_from_a_fixed_vehicle_or_sensor_frame(source, frame, position, quaternion):
    rig = Rig()
    rig.send("tf_static", ros.tf(ros.link(0, "base_link", "lidar", (1, 0, 2), about_z(-np.pi / 2))))
    place = (100, 200, 0), NORTH
    rig.send(source, ros.odometry(T, *place) if source == "odom" else ros.tf(ros.link(T, "map", "base_link", *place)))
    (tracks,) = rig.send("tracks", car_at(T, frame, position, quaternion))
    wanted = [[100, 201.3, 0.775, 4.1, 1.75, 1.55, np.pi / 2], [100, 210, 1, 4, 2, 1.5, np.pi / 2]]
    np.testing.assert_allclose(tracks.boxes, wanted, atol=1e-9)
    assert (tracks.stamp, tracks.ids, rig.heard) == (T, ("ego", "7"), [])


def test_odometry_of_another_frame_on_the_vehicle_is_moved_to_base_link():
    rig = Rig()
    rig.send("tf_static", ros.tf(ros.link(0, "base_link", "imu", (1, 0, 1))))
    rig.send("odom", ros.odometry(T, (50, 0, 1), child="imu"))
    assert rig.send("tracks", car_at(T, "map", (60, 0, 1)))[0].boxes[0, :3] == pytest.approx([50.3, 0, 0.775])


def test_boxes_in_map_are_placed_through_tf_and_odometry_together():
    rig = Rig()
    rig.send("tf", ros.tf(ros.link(T, "map", "odom", (1000, 0, 0))))
    rig.send("odom", ros.odometry(T, (5, 0, 0), frame="odom"))
    assert rig.send("tracks", car_at(T, "map", (1020, 0, 1)))[0].boxes[:, 0] == pytest.approx([1006.3, 1020])


def test_boxes_wait_for_odometry_to_catch_up():
    rig = Rig()
    rig.send("odom", ros.odometry(T - STEP, (1, 0, 0)))
    assert rig.send("tracks", car_at(T, "base_link", (10, 0, 1))) == []
    (tracks,) = rig.send("odom", ros.odometry(T + STEP, (3, 0, 0)))
    assert tracks.boxes[1, 0] == pytest.approx(12)


def test_odometry_with_only_a_twist_is_integrated():
    rig = Rig()
    for number in range(11):
        rig.send("odom", ros.odometry(T + number * STEP, (0, 0, 0), twist=(10, 0)))
    assert rig.send("tracks", car_at(T + 10 * STEP, "base_link", (5, 0, 1)))[0].boxes[1, 0] == pytest.approx(15)


@pytest.mark.parametrize(
    ("odometry_at", "frame", "reason"),
    [(None, "base_link", "no odometry"), (T, "radar", "no transform joins"), (10**12, "map", "clocks differ"),
     (T - 50 * STEP, "map", "do not cover")],
)  # fmt: skip
def test_boxes_that_cannot_be_placed_give_no_frame_and_say_why(odometry_at, frame, reason):
    rig = Rig()
    if odometry_at:
        rig.send("odom", ros.odometry(odometry_at, (1, 0, 0)))
    assert not [
        tracks for number in range(10) for tracks in rig.send("tracks", car_at(T + number * STEP, frame, (5, 0, 1)))
    ]
    assert len(set(rig.heard)) == 1 and reason in rig.heard[0]


def test_every_frame_comes_through_when_a_bag_loops():
    rig, stamps = Rig(), [T + number * STEP for number in range(150)] * 2
    got = []
    for stamp in stamps:
        got += rig.send("tracks", car_at(stamp, "base_link", (5, 0, 1)))
        got += rig.send("odom", ros.odometry(stamp, (1 + (stamp - T) / STEP, 0, 0)))
    assert [(tracks.stamp, tracks.boxes[1, 0]) for tracks in got] == [(at, 6 + (at - T) / STEP) for at in stamps]


def test_a_nan_in_odometry_costs_only_that_sample():
    rig = Rig()
    for number, x in enumerate([1, np.nan, 3]):
        rig.send("odom", ros.odometry(T + number * STEP, (x, 0, 0)))
    assert rig.send("tracks", car_at(T + STEP, "base_link", (5, 0, 1)))[0].boxes[1, 0] == 7 and len(rig.heard) == 1


def test_a_detector_with_no_ids_is_refused():
    with pytest.raises(InputError, match="no ids"):
        Rig().parked(ros.detections(T, "map", ros.detection("", "car", (1, 2, 0))))


@pytest.mark.parametrize("package", ["autoware_perception_msgs", "autoware_auto_perception_msgs"])
def test_autowares_cylinders_polygons_and_unknowns_become_boxes(package):
    wall = [(0, 0), (10, 5), (9.9, 5.2), (-0.1, 0.2)]
    objects = [
        ros.tracked_object(bytes([1] * 16), 7, (5, 0, 1), size=(0.6, 0, 1.8), shape=1),
        ros.tracked_object(bytes([2] * 16), 0, (20, 0, 1), NORTH, size=(0, 0, 1), shape=2, footprint=wall),
        ros.tracked_object(bytes([3] * 16), 11, (30, 0, 6)),  # a bridge
    ]
    rig = Rig()
    tracks = rig.parked(ros.make(f"{package}/TrackedObjects", header=ros.header(T, "map"), objects=objects))
    assert tracks.ids == ("ego", "01" * 16, "02" * 16) and not rig.heard
    assert [TRACK_CLASSES[number] for number in tracks.classes[1:]] == ["pedestrian", "other"]
    wanted = [[5, 0, 1, 0.6, 0.6, 1.8, 0], [17.4, 4.95, 1, 125**0.5, 0.05**0.5, 1, np.pi / 2 + np.arctan(0.5)]]
    np.testing.assert_allclose(tracks.boxes[1:], wanted, atol=1e-4)


def test_a_markers_class_comes_from_its_text_caption_namespace_or_colour():
    def marker(number, kind=1, **more):
        place = {"pose": ros.pose((9 * number, 0, 0)), "scale": ros.xyz((1, 1, 1))}
        return {"header": ros.header(T, "map"), "id": number, "type": kind, **place, **more}

    markers = [
        {"action": 3}, marker(1, text="Bus"), marker(2), marker(2, 9, ns="labels", text="truck 0.93"),
        marker(3, ns="cyclist"), marker(4, color={"b": 230 / 255}), marker(5, color={"g": 1.0}), marker(6, action=2),
    ]  # fmt: skip
    tracks = Rig(class_table=("rgb00ff00=barrier",)).parked(ros.make("visualization_msgs/MarkerArray", markers=markers))
    assert tracks.ids[1:] == ("1", "2", "cyclist/3", "4", "5")
    assert [TRACK_CLASSES[number] for number in tracks.classes[1:]] == [
        "bus",
        "truck",
        "bicycle",
        "pedestrian",
        "barrier",
    ]


def test_an_empty_marker_array_is_an_empty_road_at_the_time_it_came():
    tracks = Rig().parked(ros.make("visualization_msgs/MarkerArray"))
    assert (tracks.stamp, tracks.ids) == (T, ("ego",))


def test_markers_that_are_cleared_and_drawn_again_are_no_empty_road():
    rig, frames = Rig(), []
    for number, has_car in enumerate([True, False, True]):
        stamp = T + number * STEP
        rig.send("odom", ros.odometry(stamp, (1 + number, 0, 0)))
        car = {"header": ros.header(stamp, "map"), "type": 1, "text": "car", "scale": ros.xyz((4, 2, 1))}
        for markers in [[{"action": 3}], [car]][: 1 + has_car]:
            frames += rig.send("tracks", ros.make("visualization_msgs/MarkerArray", markers=markers), stamp)
    assert [(tracks.stamp, len(tracks.ids)) for tracks in frames] == [(T, 2), (T + STEP, 1), (T + 2 * STEP, 2)]


def same(first, second):
    assert (first.stamp, first.frame, first.ids, first.labels) == (
        second.stamp,
        second.frame,
        second.ids,
        second.labels,
    )
    np.testing.assert_array_equal(first.rows, second.rows)


WORDS = st.text("abcé 9", max_size=9)


@example("", [("a", "", []), ("b", "map", [])])
@given(WORDS, st.lists(st.tuples(WORDS, WORDS, st.lists(st.tuples(WORDS, st.floats(0, 1)), max_size=3)), max_size=4))
def test_the_fast_reading_of_detections_agrees_with_the_reading_by_field(frame, items):
    message = ros.detections(
        T,
        frame,
        *(
            ros.detection(name, "", (number, 2, 3), NORTH)
            | {
                "header": ros.header(T, own),
                "results": [{"hypothesis": {"class_id": c, "score": s}} for c, s in results],
            }
            for number, (name, own, results) in enumerate(items)
        ),
    )
    fast, by_field = boxes_of(DETECTIONS, ros.cdr(message)), boxes_of(DETECTIONS, message)
    same(fast, by_field)


def test_rclpys_own_messages_and_bytes_read_the_same():
    vision = pytest.importorskip("vision_msgs.msg")
    from rclpy.serialization import deserialize_message, serialize_message

    ours = ros.detections(
        T, "map", ros.detection("17", "pedestrian", (1, 2, 3), NORTH), ros.detection("4", "car", (4, 5, 6))
    )
    theirs = deserialize_message(ros.cdr(ours), vision.Detection3DArray)
    same(boxes_of(DETECTIONS, theirs), boxes_of(DETECTIONS, ours))
    same(boxes_of(DETECTIONS, serialize_message(theirs)), boxes_of(DETECTIONS, ours))
