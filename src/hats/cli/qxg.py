"""`hats qxg`: a drive's qualitative relations."""

import argparse
import json
import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hats.cli.drive_arguments import add_drive_arguments, drive_from, settings_from
from hats.qxg.drives import tracks_of
from hats.qxg.frame import QxgFrame
from hats.qxg.graph import QxgGraph
from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError
from hats.scene.output import refuse_existing
from hats.scene.tracks import EGO, NANOSECONDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_drive_arguments(parser)
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--json", action="store_true", help="one line of JSON a frame, with every edge")
    shown.add_argument("--pair", nargs=2, metavar=("A", "B"), help="one chain; the default is the ego's with everyone")
    shown.add_argument("--out", metavar="FILE", type=Path, help="save the graph as an .npz file")
    parser.add_argument("--window", metavar="S", type=float, default=math.inf, help="save only the last S seconds")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE")


def run(arguments: argparse.Namespace) -> None:
    if not arguments.window >= 0:
        raise InputError(f"--window is {arguments.window:g}, and takes a number of seconds from 0 up")
    if arguments.out:
        refuse_existing(arguments.out, arguments.overwrite)
    settings, drive = settings_from(arguments, QxgSettings), drive_from(arguments)

    from hats.qxg.builder import QxgBuilder

    builder = QxgBuilder(settings)
    graph = QxgGraph(arguments.window if arguments.out else 0.0, builder.relation_names)
    a, b = arguments.pair or (EGO, None)
    shown: dict[str, dict[str, str]] = {}
    printed = False
    for tracks in tracks_of(drive):
        frame, t = builder.update(tracks), (tracks.stamp - drive.origin) / NANOSECONDS
        graph.add(frame)
        if arguments.json:
            print(f'{{"t": {t}, "edges": [{_edges(frame, builder.relation_names)}]}}')
        elif not arguments.out:
            others = [b] if b else tracks.ids[1:]
            now = {name: link[1] for name in others if (link := graph.link(frame, a, name))}
            for name, relations in now.items():
                if relations != shown.get(name):  # a chain reads best as its changes
                    print(f"{t:7.2f} s  {a} → {name}  {' '.join(map('='.join, relations.items()))}")
            shown, printed = now, printed or bool(now)
    if arguments.out:
        graph.save(arguments.out, arguments.overwrite)
        print(f"Saved {len(graph.frames)} frames to {arguments.out}.")
    elif b and not printed:
        raise InputError(f"no frame of {drive.name} has both {a!r} and {b!r}")
    elif not (printed or arguments.json):
        print(f"{drive.name} has no boxes but the ego's.")


def _edges(frame: QxgFrame, names: dict[str, tuple[str, ...]]) -> str:
    """Joined from ready-made pieces of JSON, since a frame of 160 boxes has 25,000 edges."""
    ids = [json.dumps(name) for name in frame.tracks.ids]
    a, b = np.nonzero(~np.eye(len(ids), dtype=bool))
    pieces = np.empty((len(a), len(names) + 3), object)
    pieces[:, 0] = np.array([f'{{"a": {name}' for name in ids], object)[a]
    pieces[:, 1] = np.array([f', "b": {name}' for name in ids], object)[b]
    for column, (calculus, codes) in enumerate(zip(frame.calculi, frame.relations, strict=True), start=2):
        pieces[:, column] = _fields(calculus, names[calculus])[codes[a, b]]
    pieces[:, -1] = "}, "
    return "".join(pieces.ravel().tolist()).removesuffix(", ")


@cache
def _fields(calculus: str, relations: tuple[str, ...]) -> NDArray[np.object_]:
    return np.array([f", {json.dumps(calculus)}: {json.dumps(name)}" for name in relations], object)
