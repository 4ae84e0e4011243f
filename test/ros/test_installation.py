"""The package, as pip and rosdep get it."""

import ast
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from hats.cli.main import main

ROOT = Path(__file__).parents[2]


def name_of(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower()


def test_every_dependency_has_a_pin():
    call = next(node for node in ast.walk(ast.parse((ROOT / "setup.py").read_text())) if isinstance(node, ast.Call))
    needed = next(ast.literal_eval(each.value) for each in call.keywords if each.arg == "install_requires")
    pins = [line for line in (ROOT / "requirements" / "core.txt").read_text().splitlines() if "==" in line]
    assert {*map(name_of, needed), "setuptools"} == set(map(name_of, pins))  # torch brings it, and colcon limits it


def test_every_ros_package_that_the_nodes_import_is_a_rosdep_key():
    sources = "".join(path.read_text() for path in [*ROOT.glob("src/hats/ros/**/*.py"), *ROOT.glob("launch/*.py")])
    pattern = r"^\s*(?:from|import) (\w+_msgs|\w+_srvs|rcl\w+|launch\w*|ament\w+|cv_bridge|message_filters)\b"
    declared = {each.text for each in ElementTree.parse(ROOT / "package.xml").getroot() if each.tag.endswith("depend")}
    assert {"rclpy", "launch_ros"} <= set(re.findall(pattern, sources, re.M)) <= declared


def test_the_wheel_holds_every_source_and_weight(tmp_path):
    junk = shutil.ignore_patterns("__pycache__", "*.egg-info", ".*")
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=junk)
    files = {path.relative_to(tmp_path / "src").as_posix() for path in (tmp_path / "src").rglob("*") if path.is_file()}
    for name in ("setup.py", "pyproject.toml", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("hats-*.whl"))) as wheel:
        assert files <= set(wheel.namelist())


def test_the_doctor_loads_every_model_and_names_one_that_is_missing(capsys):
    assert main(["doctor", "--only", "installation", "--set", "hazard_model=/nowhere/mine.safetensors"]) == 1
    errors = [line for line in capsys.readouterr().out.splitlines() if line.startswith("error")]
    assert len(errors) == 1 and "/nowhere/mine.safetensors" in errors[0]


def test_the_doctor_says_that_a_folder_is_no_bag(tmp_path, capsys):
    assert main(["doctor", str(tmp_path)]) == 1
    assert "is not a bag" in capsys.readouterr().out
