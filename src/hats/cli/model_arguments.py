"""What the commands that train and score the camera's models have in common."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from hats.datasets.cityscapes import Frame, frames_in
from hats.scene.errors import InputError


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_folder_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a Cityscapes-style folder, with leftImg8bit and gtFine")
    parser.add_argument(
        "--hold-out", nargs="+", default=[], metavar="CITY", help="score these cities, and not the val split"
    )


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_argument(parser)
    parser.add_argument("--out", type=Path, required=True, help="the model to write, such as mine.safetensors")
    parser.add_argument("--overwrite", action="store_true", help="replace --out if it exists")
    parser.add_argument("--steps", type=positive, help="how many batches to learn from")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--start-from", type=Path, metavar="MODEL", help="go on from this model, not the shipped one")
    start.add_argument("--from-scratch", action="store_true", help="start from no model of ours")


def masked_frames(arguments: argparse.Namespace, split: str) -> list[Frame]:
    """The frames of `train` or `val` that have masks. Held-out cities take the place of `val`."""
    held = {city.lower() for city in arguments.hold_out}
    frames = frames_in(arguments.folder, None if held and split == "val" else split)
    if split == "val" and (unknown := held - {frame.city.lower() for frame in frames}):
        raise InputError(f"{arguments.folder} has no frames of {', '.join(sorted(unknown))}")
    wanted = [frame for frame in frames if not held or (frame.city.lower() in held) == (split == "val")]
    return [frame for frame in wanted if "gtFine_instanceIds" in frame.files]


def print_table(title: str, rows: Mapping[str, Mapping[str, float | str]]) -> None:
    """In Markdown, which reads well in a terminal too."""
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, row in rows.items():
        cells = (cell if isinstance(cell, str) else f"{cell:.{3 if key == 'MAE' else 1}f}" for key, cell in row.items())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
