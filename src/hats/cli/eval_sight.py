"""`hats eval sight`"""

import argparse

from hats.cli.labelled_arguments import add_label_arguments, labelled_splits, require_held_out
from hats.cli.model_arguments import add_folder_argument, print_table
from hats.sight.labels import sight_labels
from hats.sight.scoring import sight_score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_argument(parser)
    add_label_arguments(parser, "sight.jsonl")
    parser.add_argument("--model", default="builtin", help="builtin, or a file from `hats train sight`")


def run(arguments: argparse.Namespace) -> None:
    _, held_out = labelled_splits(arguments, sight_labels)
    require_held_out(held_out)
    scores = sight_score(held_out, arguments.model, arguments.left_hand_traffic)
    print_table(f"{len(held_out)} frames", {arguments.model: scores})
