"""`hats convert`: any drive to a ROS 2 bag on the standard topics."""

import argparse
import signal
import sys
from pathlib import Path

from tqdm import tqdm

from hats.cli.drive_arguments import add_drive_arguments, drive_from
from hats.datasets.bags.writing import write_bag
from hats.datasets.replay import messages_of
from hats.scene.errors import InputError
from hats.scene.output import refuse_existing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_drive_arguments(parser)
    parser.add_argument("--out", "-o", metavar="BAG", type=Path, required=True, help="the bag's folder, which is made")
    parser.add_argument("--overwrite", action="store_true", help="replace a bag of that name")
    parser.add_argument("--jpeg", action="store_true", help="store images as JPEG, at about a tenth of the size")
    parser.add_argument("--masks", choices=["ground-truth"], help="also store the data set's own masks")


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    if Path(arguments.path).exists() and out.resolve() in (source := Path(arguments.path).resolve(), source.parent):
        raise InputError(f"{out} holds the drive that is being read: choose another name")
    refuse_existing(out, arguments.overwrite)
    drive = drive_from(arguments)
    messages = messages_of(drive, masks=True if arguments.masks else None, jpeg=arguments.jpeg)
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the draft is removed
    try:
        counts = write_bag(tqdm(messages, unit=" messages", disable=None, leave=False), out, arguments.overwrite)
    finally:
        signal.signal(signal.SIGTERM, before)
    print(f"wrote {out}")
    for topic, count in sorted(counts.items()):
        print(f"{count:>9} on {topic}")
