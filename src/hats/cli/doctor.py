"""`hats doctor`: what is wrong with an installation, a live system or a bag, and what to do about it."""

import argparse
from collections.abc import Iterator
from contextlib import closing

from hats.cli.drive_arguments import add_parameter_arguments, parameters_from
from hats.ros.installation import check_installation, has_ros
from hats.scene.errors import InputError
from hats.scene.finding import Finding
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", nargs="?", metavar="BAG", help="check this bag, and not the machine")
    parser.add_argument("--only", choices=["installation", "live"], help="check just this (default: both)")
    parser.add_argument("--seconds", type=float, default=3.0, help="how long to listen to a live system")
    add_parameter_arguments(parser)


def _findings(arguments: argparse.Namespace) -> Iterator[Finding]:
    parameters = parameters_from(arguments)
    settings = settings_of(DriveSettings, parameters)
    if arguments.bag:
        from hats.datasets.bags.checkup import check_bag

        yield from check_bag(arguments.bag, settings)
        return
    if arguments.only != "live":
        yield from check_installation(parameters)
    if arguments.only == "live" or (arguments.only is None and has_ros()):
        from hats.ros.checkup import check_live_system
        from hats.ros.isolated import Watcher

        with closing(Watcher("hats_doctor")) as watcher:
            yield from check_live_system(watcher, settings, arguments.seconds)


def run(arguments: argparse.Namespace) -> int:
    """The exit status is 1 if there is an error. Warnings leave it at 0."""
    if not 0.5 <= arguments.seconds <= 600:
        raise InputError(f"--seconds is {arguments.seconds:g}, outside its range of 0.5 to 600")
    failed = False
    for finding in _findings(arguments):
        print(
            f"{finding.level:<9}{finding.text}" + (f"\n{'':<9}-> {finding.remedy}" if finding.remedy else ""),
            flush=True,
        )
        failed |= finding.level == "error"
    return int(failed)
