"""Launches that must end by themselves."""

import os
import signal
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ego_width:=-1", "camera:=false"], "ego_width is -1.0, outside its range of 0.2 to 5 m"),
        (["model:=/nowhere/mine.safetensors", "tracks:=false"], "/nowhere/mine.safetensors"),
        (["bag:=/nowhere/drive", "camera:=false"], "/nowhere/drive does not exist"),
        (["rate:=0"], "rate is 0.0, outside its range"),
        (["ego_lenght:=4"], "did you mean ego_length?"),
    ],
)
def test_a_bad_argument_stops_start_up_with_its_name(launched, arguments, message):
    with launched(*arguments) as rig:
        rig.until(lambda: rig.launch.process.poll() is not None)
    assert rig.launch.process.returncode == 1
    assert message in rig.log and "Traceback" not in rig.log


def test_build_only_prepares_the_models_and_exits(launched):
    with launched("build_only:=true") as rig:
        rig.until(lambda: rig.launch.process.poll() is not None)
    assert rig.launch.process.returncode == 0 and rig.log.count("finished cleanly") == 4


def test_nodes_do_not_outlive_a_launch_that_is_killed(launched):
    def is_running(pid):
        stat = Path(f"/proc/{pid}/stat")
        return stat.exists() and stat.read_text().split()[2] != "Z"

    with launched("camera:=false") as rig:
        rig.until(lambda: len(rig.statuses) == 4)
        children = rig.launch.children().values()
        os.kill(rig.launch.process.pid, signal.SIGKILL)
        assert rig.watcher.spin(60, lambda: not any(map(is_running, children)))
