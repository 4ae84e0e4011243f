"""The labelled frames that the hazard and sight networks are trained and scored on."""

import argparse
from collections.abc import Callable
from pathlib import Path

from hats.cli.model_arguments import held_apart
from hats.datasets.label_files import SPLITS, Content, LabelledFrame, labelled_frames
from hats.scene.errors import InputError


def add_label_arguments(parser: argparse.ArgumentParser, file_name: str) -> None:
    parser.add_argument("--labels", type=Path, help=f"the labels (default: {file_name} in the folder)")
    parser.add_argument("--left-hand-traffic", action="store_true", help="the frames show traffic that keeps left")
    parser.set_defaults(labels_name=file_name)


def add_hazard_label_arguments(parser: argparse.ArgumentParser) -> None:
    add_label_arguments(parser, "hazards.jsonl")
    parser.add_argument("--segmenter", default="builtin", help="whose masks to use beside the folder's own; or none")
    parser.add_argument("--sight", default="builtin", help="builtin, or a file from `hats train sight`")


def labelled_splits(
    arguments: argparse.Namespace, content_of: Callable[[object], Content]
) -> tuple[list[LabelledFrame[Content]], list[LabelledFrame[Content]]]:
    """The frames to train on, and those to score."""
    frames = labelled_frames(arguments.folder, arguments.labels or arguments.folder / arguments.labels_name, content_of)
    train, val = ([one for one in frames if one.split == split] for split in SPLITS)
    return held_apart(train, val, arguments.hold_out, lambda one: one.frame.city)


def require_held_out(frames: list) -> None:
    if not frames:
        raise InputError("no labelled frame has the split val: mark some, or name a city with --hold-out")
