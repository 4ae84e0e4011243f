"""`hats play`: any drive onto the standard topics, with a clock."""

import argparse
import importlib.util

from hats.cli.drive_arguments import add_drive_arguments, drive_from
from hats.ros.replay import replay
from hats.ros.settings import ReplaySettings
from hats.scene.errors import InputError
from hats.scene.parameters import settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_drive_arguments(parser)
    parser.add_argument("--rate", default=1.0, help="speed, as a multiple of real time")
    parser.add_argument("--start", default=0.0, metavar="SECONDS", help="where in the drive to start")
    parser.add_argument("--loop", action="store_true", help="start again at the end")
    parser.add_argument("--no-camera", action="store_true", help="send only boxes and odometry")
    parser.add_argument("--masks", choices=["ground-truth"], help="also send the data set's own masks")
    parser.add_argument("--force", action="store_true", help="play even where live sensors publish; never on a car")
    parser.add_argument("--wait-for", default="", metavar="NODE,...", help="start once these HATS nodes are up")


def run(arguments: argparse.Namespace) -> None:
    settings = settings_of(ReplaySettings, vars(arguments))
    if importlib.util.find_spec("rclpy") is None:
        raise InputError("needs ROS 2: source its setup.bash, or run this through scripts/env")
    drive = drive_from(arguments)
    awaited = [name for name in arguments.wait_for.split(",") if name]
    replay(drive, settings, not arguments.no_camera, True if arguments.masks else None, awaited)
