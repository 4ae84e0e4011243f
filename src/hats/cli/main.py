"""Finds the command's module and runs it. Nothing else is imported, so that start-up stays quick.

A command's module has `add_arguments(parser)` and `run(arguments)`, which may return an exit status.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from hats.scene.errors import InputError

COMMANDS = {
    "hazards": "what deserves attention in a drive, video or picture",
    "explain": "why the ego vehicle, or any road user, does what it does",
    "qxg": "the qualitative relations between a drive's tracked boxes",
    "report": "a drive as one web page",
    "convert": "a data set or tracks file to a ROS 2 bag",
    "play": "publish a bag or data set on the topics",
    "doctor": "check an installation, a live system or a bag",
    "label": "frames, masks and draft hazard labels from a drive",
    "kg build": "build the crash graph from NHTSA's CISS tables",
    "kg query": "what crashes of a kind have cost",
    "train panoptic": "train the segmenter",
    "train sight": "train the network that sees the lane, lights, signs and headings",
    "train hazards": "train the hazard network",
    "train explainer": "train the explainer",
    "train knowledge": "train the crash graph's embedding",
    "eval panoptic": "score the segmenter",
    "eval sight": "score the network that sees the lane, lights, signs and headings",
    "eval hazards": "score the hazard network",
    "eval explainer": "score the explainer",
    "eval knowledge": "score the crash graph's embedding",
    "bench": "time every path on this machine",
}


def _overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<17}{summary}" for name, summary in COMMANDS.items())
    return argparse.ArgumentParser(
        prog="hats",
        usage="hats COMMAND [--help] ...",
        description=f"What on the road deserves attention, and why road users do what they do.\n\ncommands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    name = next((name for name in COMMANDS if name.split() == words[: len(name.split())]), None)
    if name is None:
        overview = _overview()
        overview.print_help(sys.stdout if {"-h", "--help"} & set(words) else sys.stderr)
        return 0 if {"-h", "--help"} & set(words) else 2
    try:
        command = importlib.import_module(f"hats.cli.{name.replace(' ', '_')}")
        parser = argparse.ArgumentParser(prog=f"hats {name}", description=COMMANDS[name])
        command.add_arguments(parser)
        return command.run(parser.parse_args(words[len(name.split()) :])) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains again
        return 0
    except (InputError, OSError) as error:
        print(f"hats {name}: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"hats {name}: needs {error.name}; docs/install.md says which extra brings it", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
