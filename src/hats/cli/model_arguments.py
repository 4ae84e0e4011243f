"""What the commands that train and score the camera's models have in common."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from hats.datasets.cityscapes import Frame, frames_in
from hats.runtime.stored import read_header
from hats.scene.errors import InputError
from hats.scene.output import refuse_existing
from hats.weights import weights_named

Item = TypeVar("Item")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def rate(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ValueError(text)
    return float(text)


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
    parser.add_argument("--learning-rate", type=rate, help="its peak; by default low, unless --from-scratch")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--start-from", type=Path, metavar="MODEL", help="go on from this model, not the shipped one")
    start.add_argument("--from-scratch", action="store_true", help="start from no model of ours")


def held_apart(
    train: list[Item], val: list[Item], cities: Sequence[str], city_of: Callable[[Item], str]
) -> tuple[list[Item], list[Item]]:
    """What to train on, and what to score. Held-out cities take the place of `val`, which is never trained on."""
    held = {city.lower() for city in cities}
    if unknown := held - {city_of(item).lower() for item in train + val}:
        raise InputError(f"there are no labelled frames of {', '.join(sorted(unknown))}")
    scored = [item for item in train + val if city_of(item).lower() in held] if held else val
    return [item for item in train if city_of(item).lower() not in held], scored


def masked_frames(arguments: argparse.Namespace) -> tuple[list[Frame], list[Frame]]:
    train, val = (
        [frame for frame in frames_in(arguments.folder, split) if "gtFine_instanceIds" in frame.files]
        for split in ("train", "val")
    )
    return held_apart(train, val, arguments.hold_out, lambda frame: frame.city)


def starting_point(arguments: argparse.Namespace, kind: str) -> Path | None:
    """The model that a training goes on from. What would stop it at its end is refused now."""
    refuse_existing(arguments.out, arguments.overwrite)
    start = None if arguments.from_scratch else arguments.start_from or weights_named("builtin", kind)
    if start:
        read_header(start, kind)
    return start


def print_before_and_after(
    held_out: list[Item], start: Path | None, out: Path, score: Callable[[list[Item], str], Mapping[str, float]]
) -> None:
    if held_out:
        scores = {when: score(held_out, str(model)) for when, model in (("before", start), ("after", out)) if model}
        print_table(f"{len(held_out)} held-out frames", scores)


def print_table(title: str, rows: Mapping[str, Mapping[str, float | str]]) -> None:
    """In Markdown, which reads well in a terminal too."""
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, row in rows.items():
        cells = (cell if isinstance(cell, str) else f"{cell:.{3 if key == 'MAE' else 1}f}" for key, cell in row.items())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
