"""One launch, fed by a car that suffers each fault in turn. Times are measured in benchmarks/, not here."""

import math
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("hats_bringup", reason="needs ROS and the built package: use scripts/test")

from hats_bringup import srv
from ros.car import SPEED, STEP, TOPICS, Car, view
from std_msgs.msg import String

from hats.ros import topics
from hats.scene.tracks import NANOSECONDS

MAX_BOXES = 30


@pytest.fixture(scope="module")
def system(launched, tmp_path_factory):
    parameters = tmp_path_factory.mktemp("car") / "car.yaml"
    parameters.write_text(f"Max Boxes: {MAX_BOXES}\nego_length: 5\nmax_megapixels: 0,5\n")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("ROS_PYTHON_CHECK_FIELDS", "1")  # as on Humble, which checks the type of all that a node sends
        rig = stack.enter_context(launched(f"params:={parameters}", "masks:=ground-truth"))
        rig.until(lambda: len(rig.statuses) == len(topics.NODES) and rig.hazards and rig.text("warnings"))
        rig.until(lambda: "fusion absent" not in rig.text("warnings"))
        rig.before_any_input = rig.hazards[-1], rig.text("warnings"), {name: rig.says(name) for name in topics.NODES}
        rig.car = Car(rig.node)
        rig.meanwhile = rig.car.drive
        yield rig


def is_whole(hazards):
    return not hazards.warnings and any(hazard.track == "lead" for hazard in hazards.hazards) and hazards.explanation


def recovers(rig):
    rig.car.mend()
    since = rig.car.stamp
    rig.next(rig.hazards, lambda now: is_whole(now) and since < min(now.stamp, now.camera_stamp) <= rig.car.stamp)


@pytest.fixture
def rig(system):
    """Each test starts from a sound system, and must leave one that recovers."""
    recovers(system)
    yield system
    recovers(system)
    assert "internal error" not in system.log and "Traceback" not in system.log


def test_inputs_that_never_started_are_not_taken_for_a_clear_road(system):
    hazards, warnings, reports = system.before_any_input
    assert (hazards.hazards, hazards.camera_state, hazards.tracks_state) == ((), "absent", "absent")
    assert "no camera" in warnings and "no tracks" in warnings
    assert "image absent" in reports["panoptic"] and "depth absent" in reports["disparity"]
    assert "tracks absent" in reports["qxg"] and "odometry absent" in reports["qxg"]


def test_topics_are_found_by_type_and_read_with_their_publishers_qos(rig):
    rig.next(rig.graphs, lambda graph: graph.depth_source == "stereo" and graph.camera.calibrated)
    rig.until(lambda: rig.fact("panoptic", "image_topic") and rig.fact("qxg", "odom_topic"))
    assert rig.fact("panoptic", "image_topic") == f"{TOPICS['image']} (sensor_msgs/Image, reliable)"
    assert rig.fact("qxg", "odom_topic") == f"{TOPICS['odom']} (nav_msgs/Odometry, best effort)"


def test_the_users_parameter_file_reaches_the_nodes_as_typed(rig):
    assert rig.frames[-1].tracks.boxes[0, 3] == 5.0


def test_each_tracks_message_gets_one_explanation_with_its_stamp(rig):
    first = len(rig.car.sent)
    rig.until(lambda: len(rig.car.sent) >= first + 10 and rig.explanations[-1].stamp >= rig.car.sent[first + 9])
    stamps = [explanation.stamp for explanation in rig.explanations]
    assert [stamps.count(stamp) for stamp in rig.car.sent[first : first + 10]] == [1] * 10


def test_the_service_explains_any_road_user(rig):
    rig.next(rig.frames, lambda frame: frame.ages[1] > 1)
    answer = rig.call(srv.Explain, topics.EXPLAIN_SERVICE, actor="lead", why_not="stop")
    assert answer.success and answer.explanation.actor == "lead"
    assert answer.explanation.action == answer.explanation.ACTION_CRUISE
    refusal = rig.call(srv.Explain, topics.EXPLAIN_SERVICE, actor="nobody")
    assert not refusal.success and "nobody" in refusal.error


def test_an_outside_action_is_explained_for_as_long_as_it_comes(rig):
    actions = rig.node.create_publisher(String, topics.ACTION, 1)
    for word, heard in (
        ("Decelerate", lambda: rig.explanations[-1].action == "decelerate"),
        ("fly", lambda: "fly" in rig.says("explainer")),
    ):
        timer = rig.node.create_timer(0.1, lambda word=word: actions.publish(String(data=word)))
        rig.until(heard)
        rig.node.destroy_timer(timer)
    rig.next(rig.explanations, lambda explanation: explanation.action == "cruise")


def test_the_overlay_is_drawn_only_while_somebody_reads_it(rig):
    def readers():
        return {each.node_name for each in rig.node.get_subscriptions_info_by_topic(topics.PANOPTIC)}

    assert readers() == {"scene_graph"}
    subscription = rig.watch_overlay()
    overlay = rig.next(rig.overlays)
    assert overlay.encoding == "rgb8" and overlay.width == 2 * overlay.height
    rig.node.destroy_subscription(subscription)
    rig.until(lambda: readers() == {"scene_graph"})


@pytest.mark.parametrize(
    ("role", "node", "report", "gone", "other"),
    [
        ("tracks", "qxg", "tracks stale", "tracks", "camera"),
        ("odom", "qxg", "odometry stale", "tracks", "camera"),
        ("image", "panoptic", "image stale", "camera", "tracks"),
    ],
)
def test_an_input_that_stops_is_reported_and_the_other_branch_goes_on(rig, role, node, report, gone, other):
    rig.car.silent = {role}
    hazards = rig.next(
        rig.hazards,
        lambda now: (getattr(now, f"{gone}_state"), getattr(now, f"{other}_state")) == ("stale", "ok") and now.hazards,
    )
    assert not any(hazard.track if gone == "tracks" else hazard.entity for hazard in hazards.hazards)
    rig.until(lambda: f"{gone} stale" in rig.text("warnings") and report in rig.says(node))


def test_with_every_input_gone_no_hazard_stays_in_view(rig):
    rig.until(lambda: rig.shown("boxes"))
    rig.car.silent = set(TOPICS)
    hazards = rig.next(rig.hazards, lambda now: now.camera_state == now.tracks_state == "stale")
    assert hazards.hazards == () and hazards.explanation == ""
    rig.until(lambda: rig.text("warnings").count("stale") >= 2 and not rig.shown("boxes") + rig.shown("tags"))


def test_depth_that_stops_falls_back_to_the_ground_plane(rig):
    rig.car.silent = {"depth"}
    graph = rig.next(rig.graphs, lambda graph: graph.depth_source == "ground_plane")
    assert any(entity.label == "car" and entity.distance for entity in graph.entities)
    rig.until(lambda: "no depth" in rig.text("warnings") and "depth stale" in rig.says("disparity"))


def test_depth_that_is_all_invalid_is_a_diagnostic_error(rig):
    rig.car.change_depth = np.zeros_like
    rig.until(lambda: "invalid" in rig.says("disparity"))
    assert rig.statuses["disparity"].level == rig.statuses["disparity"].ERROR


@pytest.mark.parametrize(
    ("condition", "change"),
    [("dark", np.zeros_like), ("blinded", lambda rgb: np.full_like(rgb, 255)), ("frozen", lambda _: view()[0])],
)
def test_a_camera_that_cannot_see_says_so(rig, condition, change):
    rig.car.change_image = change
    rig.next(rig.hazards, lambda now: now.camera_condition == condition and now.warnings)
    rig.until(lambda: condition in rig.text("warnings") and condition in rig.says("panoptic"))


def test_sensors_that_are_stuck_on_one_stamp_are_stale(rig):
    rig.car.change_image, rig.car.step = lambda _: view()[0], 0
    rig.next(rig.hazards, lambda now: now.camera_state == now.tracks_state == "stale")
    rig.until(lambda: "repeats" in rig.says("fusion"))


def test_an_image_over_the_limit_is_refused(rig):
    rig.car.change_image = lambda _: np.zeros((600, 1000, 3), np.uint8)
    rig.until(lambda: "max_megapixels" in rig.says("panoptic") and rig.hazards[-1].camera_state == "stale")


def test_of_too_many_boxes_the_nearest_are_kept(rig):
    parked = [(f"p{n}", "car", [20 + 6 * n, 8, 0.8, 4.5, 1.9, 1.6, 0]) for n in range(2 * MAX_BOXES)]
    rig.car.change_boxes = lambda boxes: parked[::-1] + boxes
    frame = rig.next(rig.frames, lambda frame: "p0" in frame.tracks.ids)
    assert set(frame.tracks.ids) == {"ego", "lead", *(f"p{n}" for n in range(MAX_BOXES - 1))}
    rig.until(lambda: "max_boxes" in rig.says("qxg"))


def test_nan_sizeless_and_duplicate_boxes_are_mended_with_one_message_each(rig):
    nan, sizeless = [math.nan, 3, 1, 4, 2, 2, 0], [30, 6, 1, 0, 0, 0, 0]
    rig.car.change_boxes = lambda boxes: [*boxes, *boxes, ("nan", "car", nan), ("flat", "car", sizeless)]
    for _ in range(3):
        frame = rig.next(rig.frames, lambda frame: "flat" in frame.tracks.ids)
    assert frame.tracks.ids == ("ego", "lead", "flat") and frame.tracks.boxes[2, 3:6].min() > 1
    assert rig.log.count("position is NaN") == 1


def test_no_boxes_at_all_is_an_empty_frame_and_no_fault(rig):
    rig.car.change_boxes = lambda _: []
    empty = rig.next(rig.frames, lambda frame: frame.tracks.ids == ("ego",)).tracks.stamp
    rig.next(rig.hazards, lambda now: now.stamp > empty and now.tracks_state == "ok" and now.explanation)


def swap_ids(car):
    behind = [-30, 3.5, 0.8, 4.5, 1.9, 1.6, 0]
    car.change_boxes = lambda boxes: [
        (name, "car", box)
        for name, box in zip(
            ("lead", "other")[:: 1 if len(car.sent) // 4 % 2 else -1], (boxes[0][2], behind), strict=True
        )
    ]


def flip_yaw(car):
    car.change_boxes = lambda boxes: [("lead", "car", [*boxes[0][2][:6], math.pi * (len(car.sent) % 2)])]


def jump_to_utm(car):
    car.origin = np.array([691_000.0, 5_335_000.0])


def jump_back(car):
    car.origin = np.array([-6.0, 1.0])


@pytest.mark.parametrize("fault", [swap_ids, flip_yaw, jump_to_utm, jump_back])
def test_a_trackers_or_localisers_glitch_invents_no_speed_and_no_alarm(rig, fault):
    rig.next(rig.frames, lambda frame: frame.ages.min() > 0.8)
    rig.next(rig.hazards, lambda now: now.hazards[0].severity != "imminent")  # an earlier test's alarm may be held
    began = rig.car.stamp
    fault(rig.car)
    rig.until(lambda: rig.hazards and rig.hazards[-1].stamp > began + 12 * STEP)
    frames = [frame for frame in rig.frames if frame.tracks.stamp > began]
    assert max(np.hypot(*frame.velocities.T).max() for frame in frames) < 1.5 * SPEED
    tracked = [hazard for now in rig.hazards if now.stamp > began for hazard in now.hazards if hazard.track]
    assert tracked and all(hazard.severity != "imminent" for hazard in tracked)


def test_stamps_that_run_backwards_start_everything_afresh(rig):
    rig.watch_overlay()
    rig.next(rig.overlays)
    rig.car.stamp -= 100 * NANOSECONDS
    recovers(rig)
    rig.next(rig.overlays, lambda overlay: overlay.header.stamp.sec <= rig.car.stamp // NANOSECONDS)


def test_sensors_on_different_clocks_both_go_on_with_a_warning(rig):
    rig.car.camera_skew = 3600 * NANOSECONDS
    hazards = rig.next(rig.hazards, lambda now: any("apart" in warning for warning in now.warnings))
    assert hazards.camera_state == hazards.tracks_state == "ok"
    rig.until(lambda: "apart" in rig.text("warnings") and "apart" in rig.says("fusion"))


@pytest.mark.parametrize("name", ["panoptic", "qxg", "fusion"])
def test_a_node_that_is_killed_comes_back(rig, name):
    victim = rig.launch.children()[name]
    os.kill(victim, signal.SIGKILL)
    rig.until(lambda: rig.launch.children().get(name, victim) != victim)


def test_a_fusion_node_that_hangs_is_a_warning_in_the_view(rig):
    fusion = rig.launch.children()["fusion"]
    os.kill(fusion, signal.SIGSTOP)
    try:
        rig.until(lambda: "fusion stale" in rig.text("warnings") and not rig.shown("boxes"))
    finally:
        os.kill(fusion, signal.SIGCONT)


def run_beside(rig, *command):
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        rig.until(lambda: process.poll() is not None)
    finally:
        process.kill()
    return process.returncode, process.communicate()[0]


def test_a_replay_refuses_to_feed_a_live_car(rig):
    status, output = run_beside(rig, "hats", "play", "crossing", "--no-camera")
    assert status == 1 and "already publishes" in output and "Traceback" not in output
    assert min(frame.tracks.stamp for frame in rig.frames) > 4000 * NANOSECONDS


def test_the_doctor_names_a_silent_topic_another_clock_and_mismatched_qos(rig):
    from nav_msgs.msg import Odometry

    rig.car.silent, rig.car.camera_skew = {"depth"}, -60 * NANOSECONDS
    deaf = rig.node.create_subscription(Odometry, TOPICS["odom"], lambda _: None, 1)
    status, output = run_beside(rig, "hats", "doctor", "--only", "live")
    rig.node.destroy_subscription(deaf)
    assert status == 1, output
    for expected in (f"ok       tracks: {TOPICS['tracks']}", "error    depth", "clocks differ", "gets nothing from"):
        assert expected in output


def test_the_manuals_subscriber_prints_hazards(rig, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "topics.md").read_text()
    source = re.search(r"```python\n(.*?)```", page, re.S)[1]
    assert len(source.splitlines()) <= 20
    rig.car.change_boxes = lambda boxes: [*boxes, ("17", "pedestrian", [6, 0, 0.9, 0.7, 0.7, 1.8, 0])]
    printed = tmp_path / "printed"
    with printed.open("w") as output, subprocess.Popen([sys.executable, "-u", "-c", source], stdout=output) as process:
        try:
            rig.until(lambda: re.search(r"pedestrian.* \d+\.\d m", printed.read_text()))
        finally:
            process.kill()


def test_ctrl_c_ends_every_process_cleanly(system):
    children = system.launch.children()
    assert set(children) == set(topics.NODES)
    before = len(system.log)
    assert system.launch.interrupt() == 0
    assert not [name for name, pid in children.items() if Path(f"/proc/{pid}").exists()]
    assert "Traceback" not in system.log[before:] and "has died" not in system.log[before:]
