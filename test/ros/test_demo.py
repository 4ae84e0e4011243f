import subprocess
import sys

import cv2
import pytest

pytest.importorskip("hats_bringup", reason="needs ROS and the built package: use scripts/test")


def demo(*words):
    command = [sys.executable, "-m", "hats.ros.demo", *map(str, words), "rviz:=false"]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


def test_a_folder_of_real_stereo_frames_gives_hazards_a_picture_and_a_report(data, tmp_path):
    done = demo(data("cityscapes-stereo"), "--out", tmp_path / "out", "rate:=2")
    assert done.returncode == 0, done.stderr
    assert "CAUTION" in done.stdout or "info" in done.stdout
    assert cv2.imread(str(tmp_path / "out" / "overlay.png")).std() > 20
    assert (tmp_path / "out" / "report.html").stat().st_size > 100_000


def test_a_wrong_path_gets_one_line_and_leaves_nothing(tmp_path):
    done = demo("/nowhere/drive", "--out", tmp_path / "out")
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1 and "/nowhere/drive" in done.stderr
    assert not list(tmp_path.iterdir())
