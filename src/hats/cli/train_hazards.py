"""`hats train hazards`"""

import argparse

from hats.cli.labelled_arguments import add_label_arguments, labelled_splits
from hats.cli.model_arguments import add_training_arguments, print_table
from hats.hazard.analyser import HazardSettings
from hats.hazard.evaluation import Preparation, cases_of, deployed
from hats.hazard.scoring import headline
from hats.runtime.stored import read_header
from hats.scene.errors import InputError
from hats.scene.output import refuse_existing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    add_label_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    refuse_existing(arguments.out, arguments.overwrite)
    start = None if arguments.from_scratch else arguments.start_from or HazardSettings().weights
    if start:
        read_header(start, "hazard")
    frames, held_out = labelled_splits(arguments)
    if not any(frame.labelling.labels for frame in frames):
        raise InputError("no frame of the split train has a labelled entity")

    from hats.hazard.network import Committee
    from hats.hazard.training import LEARNING_RATE, Variant, new_committee, train_hazards
    from hats.runtime.training import Schedule, checkpoint_of

    preparation = Preparation(arguments.segmenter, arguments.left_hand_traffic)
    examples = [example for of_frame in preparation.for_training(frames) for example in of_frame]
    scored = preparation.for_scoring(held_out)
    judges = {"before": deployed(str(start))} if start else {}
    network = Committee.load(start) if start else new_committee(examples, Variant(), seed=0)
    schedule = Schedule(arguments.steps or max(100, 3 * len(frames)), LEARNING_RATE / (10 if start else 1))
    train_hazards(network, examples, schedule, seed=0, checkpoint=checkpoint_of(arguments.out))
    network.save(arguments.out)
    checkpoint_of(arguments.out).unlink(missing_ok=True)

    judges["after"] = deployed(str(arguments.out))
    for masks, these in scored.items():
        rows = {when: headline(cases_of(these, judge)) for when, judge in judges.items()}
        print_table(f"{len(these)} held-out frames, {masks}", rows)
    print(f"\nwrote {arguments.out}; launch with hazard_model:={arguments.out.resolve()}")
