"""`hats train hazards`"""

import argparse

from hats.cli.labelled_arguments import add_hazard_label_arguments, labelled_splits
from hats.cli.model_arguments import add_training_arguments, print_table, starting_point
from hats.hazard.evaluation import cases_of, deployed, for_scoring, for_training, prepared_with
from hats.hazard.labels import hazard_labels
from hats.hazard.scoring import headline
from hats.scene.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    add_hazard_label_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    start = starting_point(arguments, "hazard")
    frames, held_out = labelled_splits(arguments, hazard_labels)
    if not any(frame.labels for frame in frames):
        raise InputError("no frame of the split train has a labelled entity")

    from hats.hazard.network import Committee
    from hats.hazard.training import LEARNING_RATE, Variant, new_committee, train_hazards
    from hats.runtime.training import Schedule, checkpoint_of

    preparation = prepared_with(arguments.segmenter, arguments.sight, arguments.left_hand_traffic)
    examples = [example for of_frame in for_training(preparation, frames) for example in of_frame]
    scored = for_scoring(preparation, held_out)
    judges = {"before": deployed(str(start))} if start else {}
    network = Committee.load(start) if start else new_committee(examples, Variant(), seed=0)
    learning_rate = arguments.learning_rate or LEARNING_RATE / (10 if start else 1)
    schedule = Schedule(arguments.steps or max(100, 3 * len(frames)), learning_rate)
    train_hazards(network, examples, schedule, seed=0, checkpoint=checkpoint_of(arguments.out))
    network.save(arguments.out)
    checkpoint_of(arguments.out).unlink(missing_ok=True)

    judges["after"] = deployed(str(arguments.out))
    for masks, these in scored.items():
        rows = {when: headline(cases_of(these, judge)) for when, judge in judges.items()}
        print_table(f"{len(these)} held-out frames, {masks}", rows)
    print(f"\nwrote {arguments.out}; launch with hazard_model:={arguments.out.resolve()}")
