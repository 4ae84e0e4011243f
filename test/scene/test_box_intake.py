import numpy as np
import pytest

from hats.scene.box_intake import BoxIntake, BoxSettings
from hats.scene.classes import TRACK_CLASSES
from hats.scene.errors import InputError

EGO = [0, 0, 0.75, 4, 2, 1.5, 0.3]


def taken(ids, boxes, ego=EGO, **settings):
    heard = []
    classes = np.full(len(ids) + 1, TRACK_CLASSES.index("pedestrian"), np.uint8)
    intake = BoxIntake(BoxSettings(**settings), heard.append)
    return intake.tracks(1, ["ego", *ids], classes, np.array([ego, *boxes], float)), heard


def at(x):
    return [x, 0, 1, 1, 1, 2, 0]


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
def test_a_box_with_no_place_is_left_out_with_one_warning(bad):
    tracks, heard = taken(["a", "b"], [at(bad), at(5)])
    assert tracks.ids == ("ego", "b") and len(heard) == 1


def test_a_box_with_a_place_but_no_size_or_heading_is_kept():
    tracks, heard = taken(["a"], [[5, 1, np.nan, 0, -1, np.nan, np.nan]])
    assert tracks.boxes[1].tolist() == [5, 1, 0.875, 0.7, 0.7, 1.75, 0.3] and len(heard) == 2


def test_a_repeated_box_is_dropped_but_another_with_its_id_is_kept():
    tracks, heard = taken(["a", "a", "a", "a#2"], [at(5), at(5), at(20), at(30)])
    assert tracks.ids == ("ego", "a", "a#2", "a#2#2") and tracks.boxes[1:, 0].tolist() == [5, 20, 30]
    assert len(heard) == 1


def test_of_too_many_boxes_the_nearest_are_kept():
    tracks, heard = taken(list("abcd"), [at(90), at(-3), at(50), at(7)], max_boxes=2)
    assert tracks.ids == ("ego", "b", "d") and "nearest 2" in heard[0]


def test_utm_coordinates_and_an_empty_road_pass_untouched():
    tracks, heard = taken([], [], ego=[691_234.5, 9_334_567.25, *EGO[2:]])
    assert tracks.boxes[0, 1] == 9_334_567.25 and not heard


def test_a_frame_with_no_ego_position_is_refused():
    with pytest.raises(InputError, match="ego"):
        taken([], [], ego=at(np.nan))


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("CAR", "car"), ("Traffic Cone", "traffic_cone"), ("movable_object.trafficcone", "traffic_cone"),
        ("human.pedestrian.police_officer", "pedestrian"), ("vehicle.emergency.police", "car"), ("Van", "truck"),
        ("vehicle.construction", "other"), ("static_object.bicycle_rack", "other"), ("Cyclist", "bicycle"),
        ("7", "bus"),
    ],
)  # fmt: skip
def test_class_names_are_found_in_any_spelling_and_the_users_table_wins(name, label):
    intake = BoxIntake(BoxSettings(class_table=("7=Bus", "van=truck")), pytest.fail)
    assert TRACK_CLASSES[intake.class_of(name)] == label


def test_an_unknown_class_is_an_obstacle_and_is_named_once():
    heard = []
    intake = BoxIntake(BoxSettings(), heard.append)
    assert [TRACK_CLASSES[intake.class_of("kangaroo")] for _ in range(2)] == ["other", "other"]
    assert len(heard) == 1 and "kangaroo" in heard[0] and "class_table" in heard[0]
