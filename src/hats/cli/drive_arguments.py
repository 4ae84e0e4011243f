"""The arguments that every command on a drive shares."""

import argparse
import sys
from collections.abc import Callable, Collection
from typing import Any

from hats.datasets.drive import Drive
from hats.datasets.opening import open_drive
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import S, check_names, plain_name, read_parameters, read_vehicle_info, settings_of


def add_drive_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        help="a tracks CSV, a bag, a nuScenes or Cityscapes folder, a video, photos, or a simulated scenario's name",
    )
    parser.add_argument("--scene", help="a nuScenes scene, or a Cityscapes split, city or frame")
    add_parameter_arguments(parser)


def add_parameter_arguments(parser: argparse.ArgumentParser) -> None:
    """What `settings_from` reads."""
    group = parser.add_argument_group("parameters")
    group.add_argument("--params", metavar="FILE", help="a parameter file, such as the one that the nodes take")
    group.add_argument("--vehicle-info", metavar="FILE", help="the ego's size, from Autoware's vehicle_info.param.yaml")
    group.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="one parameter, such as image_topic=/front/image",
    )


def parameters_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """`--set` wins over `--vehicle-info`, and that over `--params`."""
    if not hasattr(arguments, "parameters"):  # read once, so that each warning comes once and a pipe will do
        values = read_parameters(arguments.params) if arguments.params else {}
        _check(values, arguments.params, _say)
        if arguments.vehicle_info:
            values |= read_vehicle_info(arguments.vehicle_info)
        for assignment in arguments.set:
            name, equals, value = assignment.partition("=")
            if not equals:
                raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
            values[name := plain_name(name.removesuffix(":"))] = value
            _check([name], "--set", _refuse)
        arguments.parameters = values
    return dict(arguments.parameters)


def _check(names: Collection[str], source: str, warn: Callable[[str], None]) -> None:
    if names:
        from hats.ros.parameters import parameter_names  # imports every branch's settings

        check_names(names, parameter_names(), source, warn)


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _refuse(text: str) -> None:
    raise InputError(text)


def settings_from(arguments: argparse.Namespace, kind: type[S]) -> S:
    return settings_of(kind, parameters_from(arguments))


def drive_from(arguments: argparse.Namespace) -> Drive:
    """Opens the drive, and prints its notes on stderr."""
    drive = open_drive(arguments.path, arguments.scene, settings_from(arguments, DriveSettings))
    for note in drive.notes:
        _say(note)
    return drive
