"""The labelled frames that `hats train hazards` and `hats eval hazards` read."""

import argparse
from pathlib import Path

from hats.hazard.examples import LabelledFrame, labelled_frames
from hats.scene.errors import InputError


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--labels", type=Path, help="the hazard labels (default: hazards.jsonl in the folder)")
    parser.add_argument("--segmenter", default="builtin", help="whose masks to use beside the folder's own; or none")
    parser.add_argument("--left-hand-traffic", action="store_true", help="the frames show traffic that keeps left")


def labelled_splits(arguments: argparse.Namespace) -> tuple[list[LabelledFrame], list[LabelledFrame]]:
    """The frames to train on, and those to score. The labels' `val` is never trained on."""
    frames = labelled_frames(arguments.folder, arguments.labels or arguments.folder / "hazards.jsonl")
    held = {city.lower() for city in arguments.hold_out}
    if unknown := held - {one.frame.city.lower() for one in frames}:
        raise InputError(f"there are no labelled frames of {', '.join(sorted(unknown))}")
    return (
        [one for one in frames if one.labelling.split == "train" and one.frame.city.lower() not in held],
        [one for one in frames if (one.frame.city.lower() in held if held else one.labelling.split == "val")],
    )
