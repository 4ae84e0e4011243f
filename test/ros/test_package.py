"""The built package, as `colcon test` checks it."""

import subprocess

import pytest

from hats.fusion.hazards import INPUT_STATES
from hats.scene.classes import ACTIONS, MECHANISMS, SEVERITIES, SIDES, STEERINGS

msg = pytest.importorskip("hats_bringup.msg", reason="needs ROS and the built package: use scripts/test")


@pytest.mark.parametrize(
    ("message", "prefix", "names"),
    [
        ("Hazard", "SEVERITY", SEVERITIES),
        ("Hazard", "MECHANISM", MECHANISMS),
        ("Hazard", "SIDE", SIDES),
        ("Hazards", "STATE", INPUT_STATES),
        ("Explanation", "ACTION", ACTIONS),
        ("Explanation", "STEERING", STEERINGS),
    ],
)
def test_the_constants_in_messages_are_the_vocabularies(message, prefix, names):
    numbers = [getattr(getattr(msg, message), f"{prefix}_{name.upper()}") for name in names]
    assert numbers == list(range(len(names)))


def test_the_workspace_gives_the_hats_command():
    assert "hazards" in subprocess.run(["hats", "--help"], capture_output=True, text=True, check=True).stdout
