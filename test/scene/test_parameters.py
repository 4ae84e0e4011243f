import pytest

from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import check_names, read_parameters, read_vehicle_info, settings_of
from hats.scene.presets import PRESETS
from hats.scene.tracks import EgoBody

WANTED = DriveSettings(ego_length=5.0, max_boxes=300, undistort="never", class_table=("0=car", "ped x=pedestrian"))


def settings(tmp_path, text):
    (tmp_path / "car.yaml").write_bytes(text.encode())
    return settings_of(DriveSettings, read_parameters(tmp_path / "car.yaml"))


@pytest.mark.parametrize(
    "text",
    [
        "/**:\n  ros__parameters:\n    ego_length: 5.0\n    max_boxes: 300\n    undistort: never\n"
        "    class_table: ['0=car', 'ped x=pedestrian']\n",
        "ego_length: 5\nmax_boxes: 300.0\nundistort: Never\nclass_table: 0=car, ped x=pedestrian\ncamera_z:\n",
        "\ufeffEgo-Length: 5,0 m\r\nmaxBoxes: '0300'\r\nUNDISTORT:\xa0never\r\n"
        "class_table:\r\n\t0: car\r\n\tped x: pedestrian",
        "hats:\n  qxg:\n    ros__parameters: {ego_length: 5e0, max_boxes: 300, undistort: never}\n"
        "/**:\n  ros__parameters:\n    ego_length: 4\n    class_table:\n      - 0=car\n      - ped x=pedestrian\n",
    ],
)
def test_a_file_means_the_same_however_it_is_typed(tmp_path, text):
    assert settings(tmp_path, text) == WANTED


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ego_length: 410", "ego_length is 410.0, outside its range of 0.2 to 30 m"),
        ("ego_length: 410 cm", "write a number in m"),
        ("ego_length: .nan", "write a number"),
        ("max_boxes: 1,000", "reads two ways"),
        ("max_boxes: 2.5", "whole number"),
        ("ego_length: [4, 5]", "one value"),
        ("ego_length: 4\nego_length: 5", "both 4 and 5"),
        ("ego_length:4", "space after the colon"),
        ("/**:\n  ros__parameters:\n    ego_length=4", "line 3"),
        ("a: 1\n  b: 2", "line 2"),
        ("class_table: [7=lorrie]", "NAME=CLASS"),
        ("a\0: 1", "not a YAML file"),
    ],
)
def test_a_bad_value_is_named_with_its_remedy(tmp_path, text, named):
    with pytest.raises(InputError, match=named):
        settings(tmp_path, text)


def test_a_misspelt_name_is_refused_with_the_right_one():
    heard = []
    check_names(["ego_length", "use_sim_time", "lidar_port"], vars(WANTED), "car.yaml", heard.append)
    assert heard == ["car.yaml: HATS has no parameter lidar_port"]
    with pytest.raises(InputError, match="no parameter ego_lenght; did you mean ego_length"):
        check_names(["ego_lenght"], vars(WANTED), "car.yaml", heard.append)


def test_autowares_vehicle_info_puts_the_bumper_ahead_of_the_rear_axle(tmp_path):
    sizes = {"wheel_base": 2.8, "wheel_tread": 1.6, "front_overhang": 1.0, "rear_overhang": 1.1}
    sizes |= {"left_overhang": 0.15, "right_overhang": 0.15, "vehicle_height": 2.5, "max_steer_angle": 0.7}
    path = tmp_path / "vehicle_info.param.yaml"
    path.write_text("/**:\n  ros__parameters:\n" + "".join(f"    {key}: {value} # m\n" for key, value in sizes.items()))
    body = settings_of(EgoBody, read_vehicle_info(path))
    assert (body.ego_length, body.ego_width, body.ego_height, body.bumper) == pytest.approx((4.9, 1.9, 2.5, 3.8))
    path.write_text("wheel_base: 2.8")
    with pytest.raises(InputError, match="lacks front_overhang"):
        read_vehicle_info(path)


def test_presets_name_only_real_parameters():
    assert all(set(values) <= set(vars(WANTED)) for values in PRESETS.values())
