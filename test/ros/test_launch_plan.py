import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from hats.ros.launch_plan import ARGUMENTS, USUAL_PARAMETERS, LaunchPlan
from hats.ros.parameters import GROUPS, parameter_file, parameter_names, with_tables
from hats.scene.errors import InputError
from hats.scene.parameters import read_parameters, settings_of

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "config" / "hats.yaml"
REMEDY = "run `scripts/env python -m hats.ros.parameters`"


def plan_of(**arguments):
    declared = {name: default for name, (default, _) in ARGUMENTS.items()}
    return LaunchPlan.of(declared | {name: str(value) for name, value in arguments.items()}, SHIPPED, pytest.fail)


def test_the_parameter_file_and_the_manuals_tables_are_current():
    assert SHIPPED.read_text("utf-8") == parameter_file(), REMEDY
    page = (ROOT / "docs" / "topics.md").read_text("utf-8")
    assert page == with_tables(page), REMEDY


def test_what_the_nodes_are_given_by_default_means_every_default(tmp_path):
    values = read_parameters(plan_of().write_parameters(tmp_path)[0])
    assert all(settings_of(group, values) == group() for group in GROUPS.values())
    assert set(USUAL_PARAMETERS) <= set(parameter_names())


def test_an_argument_wins_over_the_file_and_a_preset_only_fills_gaps(tmp_path):
    own = tmp_path / "car.yaml"
    own.write_text("ego_length: 5\nego_width: 2\nodom_topic: /mine\n")
    values = plan_of(params=own, ego_width=2.2, preset="Autoware", image_topic="/front").node_parameters
    assert (values["ego_length"], values["ego_width"], values["odom_topic"]) == ("5", "2.2", "/mine")
    assert values["tracks_topic"] == "/perception/object_recognition/tracking/objects"
    assert (values["image_topic"], values["camera_info_topic"]) == ("/front", "")  # not the preset camera's


def test_with_a_bag_the_player_gets_the_users_topics_and_the_nodes_the_standard_ones(tmp_path):
    plan = plan_of(bag=tmp_path, image_topic="/CAM_BACK/image", base_frame="ego", depth_topic="none")
    nodes, player = map(read_parameters, plan.write_parameters(tmp_path))
    assert (player["image_topic"], player["base_frame"]) == ("/CAM_BACK/image", "ego")
    assert (nodes["image_topic"], nodes["base_frame"], nodes["depth_topic"]) == ("", "base_link", "none")


def test_a_branch_can_be_left_out_but_not_both():
    assert plan_of(camera="false").nodes == ["qxg", "explainer", "fusion", "display"]
    assert plan_of(tracks="False", build_only="true").nodes == ["panoptic", "scene_graph"]
    with pytest.raises(InputError, match="nothing to do"):
        plan_of(camera="false", tracks="false")


def test_rviz_shows_the_markers_and_the_overlay_in_the_vehicles_frame():
    view = yaml.safe_load((ROOT / "config" / "hats.rviz").read_text())["Visualization Manager"]
    assert view["Global Options"]["Fixed Frame"] == "base_link"
    assert {each["Topic"]["Value"] for each in view["Displays"] if "Topic" in each} == {
        "/hats/markers",
        "/hats/overlay",
    }


def test_the_launch_file_needs_none_of_the_packages_that_a_cars_system_python_lacks():
    code = "import sys, hats.ros.launch_plan, hats.ros.process, hats.ros.transport; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "yaml" in loaded and not {"numpy", "cv2", "numba", "rosbags"} & set(loaded)
