"""`ros2 launch hats_bringup vehicle.launch.py`, for a machine that has the launch library but no `ros2` command."""

import argparse
import signal
import sys
from pathlib import Path

from ament_index_python import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import (
    PythonLaunchDescriptionSource,
    get_launch_description_from_python_launch_file,
)
from launch.launch_service import LaunchService

from hats.ros.process import end_with_parent


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition(":=")
    if not (name and sign):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME:=VALUE")
    return name, value


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/launch", description=__doc__)
    parser.add_argument("assignments", nargs="*", type=assignment, metavar="NAME:=VALUE")
    parser.add_argument("-s", "--show-args", action="store_true", help="list the launch arguments")
    arguments = parser.parse_args()
    path = str(Path(get_package_share_directory("hats_bringup")) / "launch" / "vehicle.launch.py")
    if arguments.show_args:
        for declared in get_launch_description_from_python_launch_file(path).get_launch_arguments():
            default = "".join(part.describe() for part in declared.default_value)
            print(f"{declared.name}:={default}\n    {declared.description}")
        return 0
    end_with_parent()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a script's background job starts with it ignored
    service = LaunchService(argv=sys.argv[1:], noninteractive=not sys.stdin.isatty())
    included = IncludeLaunchDescription(PythonLaunchDescriptionSource(path), launch_arguments=arguments.assignments)
    service.include_launch_description(LaunchDescription([included]))
    return service.run()


if __name__ == "__main__":
    sys.exit(main())
