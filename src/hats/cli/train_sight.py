"""`hats train sight`"""

import argparse
from functools import partial

from hats.cli.labelled_arguments import add_label_arguments, labelled_splits
from hats.cli.model_arguments import add_training_arguments, print_before_and_after, starting_point
from hats.scene.errors import InputError
from hats.sight.examples import sight_examples
from hats.sight.labels import sight_labels
from hats.sight.reader import KIND
from hats.sight.scoring import sight_score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    add_label_arguments(parser, "sight.jsonl")


def run(arguments: argparse.Namespace) -> None:
    start = starting_point(arguments, KIND)
    frames, held_out = labelled_splits(arguments, sight_labels)
    lanes, looks = sight_examples(frames, arguments.left_hand_traffic)
    if not lanes and not looks:
        raise InputError("no frame of the split train has a lane, or a look on one of its masks")

    from hats.runtime.training import Schedule
    from hats.sight.training import LEARNING_RATE, train_sight

    learning_rate = arguments.learning_rate or LEARNING_RATE / (10 if start else 1)
    train_sight(lanes, looks, start, arguments.out, Schedule(arguments.steps or max(100, len(frames)), learning_rate))
    score = partial(sight_score, left_hand_traffic=arguments.left_hand_traffic)
    print_before_and_after(held_out, start, arguments.out, score)
    print(f"\nwrote {arguments.out}; launch with sight_model:={arguments.out.resolve()}")
