"""`hats label`"""

import argparse
import re
from pathlib import Path

from hats.cli.drive_arguments import add_drive_arguments, drive_from, settings_from
from hats.scene.errors import InputError
from hats.scene.output import is_taken, whole_or_nothing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_drive_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, help="a new folder, which `hats train hazards` takes")
    parser.add_argument("--every", type=float, default=1.0, metavar="SECONDS", help="between frames (default: 1)")


def run(arguments: argparse.Namespace) -> None:
    from hats.hazard.analyser import HazardAnalyser, HazardSettings
    from hats.hazard.drafts import write_drafts
    from hats.panoptic.segmenter import Segmenter, SegmenterSettings

    if is_taken(arguments.out):
        raise InputError(f"{arguments.out} exists, and may hold corrected labels: choose another name")
    drive = drive_from(arguments)
    if not drive.has_camera:
        raise InputError(f"{arguments.path} has no camera images to label")
    segmenter = Segmenter(settings_from(arguments, SegmenterSettings))
    analyser = HazardAnalyser(settings_from(arguments, HazardSettings))
    with whole_or_nothing(arguments.out) as folder:
        name = re.sub(r"[^A-Za-z0-9]+", "-", drive.name).strip("-") or "drive"
        count = write_drafts(drive, name, segmenter, analyser, arguments.every, folder)
    print(f"wrote {count} frames to {arguments.out}: look at drafts/, and correct hazards.jsonl")
