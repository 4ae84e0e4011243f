"""The arguments of the commands that run the whole pipeline."""

import argparse
from collections.abc import Iterator

from hats.cli.drive_arguments import add_drive_arguments, parameters_from
from hats.datasets.drive import Drive
from hats.fusion.pipeline import Moment, Pipeline


def add_pipeline_arguments(parser: argparse.ArgumentParser) -> None:
    add_drive_arguments(parser)
    parser.add_argument(
        "--masks",
        choices=("segmenter", "ground-truth"),
        help="where entities come from (default: the segmenter, but a simulated drive's own masks)",
    )
    parser.add_argument("--no-camera", action="store_true", help="use the tracks alone, which is much quicker")
    parser.add_argument("--overwrite", action="store_true", help="replace files of the same name")


def moments_from(arguments: argparse.Namespace, drive: Drive) -> Iterator[Moment]:
    known = arguments.masks == "ground-truth"
    if drive.has_camera and not arguments.masks:
        from hats.datasets.replay import has_own_masks

        known = has_own_masks(drive)
    return Pipeline(parameters_from(arguments), known_masks=known, camera=not arguments.no_camera).run(drive)
