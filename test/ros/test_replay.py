"""Drives replayed through the real launch file."""

import subprocess
from itertools import pairwise

import numpy as np
import pytest

pytest.importorskip("hats_bringup", reason="needs ROS and the built package: use scripts/test")

from std_srvs.srv import SetBool

from hats.datasets.opening import open_drive
from hats.explain.drives import explain_drive
from hats.render.colours import COLOURS
from hats.ros import topics
from hats.scene.classes import PROMINENT
from hats.scene.tracks import NANOSECONDS


def is_over(rig):
    return "the replay is over" in rig.log and rig.hazards[-1].tracks_state != "ok" != rig.hazards[-1].camera_state


@pytest.fixture(scope="module")
def simulated(launched):
    with launched("bag:=demo") as rig:
        rig.watch_overlay()
        rig.until(lambda: is_over(rig))
    return rig


def test_the_explainer_names_the_pedestrian_in_both_simulated_scenarios(simulated):
    named = {(each.causes[0].id, each.causes[0].label) for each in simulated.explanations if each.causes}
    assert {("17", "pedestrian"), ("21", "pedestrian")} <= named


def test_the_nodes_explain_a_drive_as_the_command_does(simulated):
    on_the_desk = [(each.stamp, each.action, each.text) for each in explain_drive(open_drive("demo"))]
    assert [(each.stamp, each.action, each.text) for each in simulated.explanations] == on_the_desk


def test_markers_are_coloured_by_severity(simulated):
    severities = {hazard.severity for now in simulated.hazards for hazard in now.hazards}
    assert {"caution", "imminent"} <= severities
    drawn = {colour for namespace, colour in simulated.colours if namespace == "boxes"}
    assert {COLOURS["imminent"], COLOURS["caution"], COLOURS[None]} <= drawn <= set(COLOURS.values())
    assert {colour for namespace, colour in simulated.colours if namespace == "legend"} == set(COLOURS.values())


def test_the_scene_graph_holds_the_pedestrian_with_its_stereo_distance(simulated):
    graphs = [graph for graph in simulated.graphs if graph.depth_source == "stereo" and graph.camera.calibrated]
    people = [entity for graph in graphs for entity in graph.entities if entity.label == "person"]
    assert any(person.severity in PROMINENT and person.distance < 15 for person in people)
    assert any(hazard.track == "17" and hazard.entity for now in simulated.hazards for hazard in now.hazards)
    assert simulated.overlays


def test_nothing_lingers_after_the_replay(simulated):
    assert simulated.hazards[-1].hazards == ()
    assert "Traceback" not in simulated.log and "[ERROR]" not in simulated.log


@pytest.fixture(scope="module")
def looping(launched, tmp_path_factory):
    bag = tmp_path_factory.mktemp("bags") / "a bag"
    csv = bag.with_name("drive.csv")
    rows = [
        f"{t / 10},{name},car,{t + ahead},0,0.8,4.5,1.9,1.6,0"
        for t in range(100)
        for name, ahead in (("ego", 0), ("7", 12))
    ]
    csv.write_text("\n".join(["t,id,class,x,y,z,length,width,height,yaw", *rows]))
    subprocess.run(["hats", "convert", csv, "--out", bag], check=True, capture_output=True)
    with launched(f"bag:={bag}", "camera:=false", "loop:=true", "rate:=10", "start:=2") as rig:
        yield rig


def test_a_bag_that_loops_at_ten_times_its_speed_is_explained_afresh_on_each_lap(looping):
    def laps():
        """The last explanation of each finished lap."""
        return [before for before, after in pairwise(looping.explanations) if after.stamp < before.stamp]

    looping.until(lambda: sum(bool(last.causes) and last.causes[0].id == "7" for last in laps()) >= 3)
    assert all(1002 * NANOSECONDS <= each.stamp < 1010 * NANOSECONDS for each in looping.explanations)
    assert max(np.hypot(*frame.velocities.T).max() for frame in looping.frames) == pytest.approx(10, abs=0.5)
    assert set(looping.statuses) == {"qxg", "explainer", "fusion", "display"}


def test_a_paused_replay_keeps_its_last_view_marked_as_paused(looping):
    rig = looping
    rig.call(SetBool, topics.PAUSE_SERVICE, data=True)
    rig.until(lambda: "tracks stale" in rig.says("qxg") and rig.paused)  # well past the time-out
    held = rig.next(rig.hazards)
    assert held.tracks_state == "ok" and held.explanation
    rig.until(lambda: "paused" in rig.text("warnings") and rig.shown("boxes"))
    rig.call(SetBool, topics.PAUSE_SERVICE, data=False)
    rig.until(lambda: not rig.paused and rig.hazards[-1].stamp != held.stamp and "paused" not in rig.text("warnings"))


def test_a_replay_stops_when_a_live_sensor_appears(looping):
    from sensor_msgs.msg import Image

    looping.node.create_publisher(Image, "/front/image_raw", 1)
    looping.until(lambda: looping.launch.process.poll() is not None)
    assert looping.launch.process.returncode == 1 and "already publishes /front/image_raw" in looping.log


def test_a_real_drive_gives_fused_hazards(launched, data):
    with launched(f"bag:={data('nuscenes-mini')}", "scene:=scene-0103", "start:=8") as rig:
        rig.until(lambda: is_over(rig))
    fused = [hazard for now in rig.hazards for hazard in now.hazards if hazard.track and hazard.entity]
    assert any(hazard.severity in PROMINENT and hazard.distance < 30 for hazard in fused)
    assert {"road", "car"} <= {entity.label for entity in rig.graphs[-1].entities}
    assert rig.graphs[-1].camera.calibrated and len(rig.explanations) >= 20
