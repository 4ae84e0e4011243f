"""`hats eval hazards`"""

import argparse
from collections.abc import Mapping, Sequence

from hats.cli.labelled_arguments import add_hazard_label_arguments, labelled_splits, require_held_out
from hats.cli.model_arguments import add_folder_argument, positive, print_table
from hats.hazard import scoring
from hats.hazard.evaluation import cases_of, deployed, for_scoring, for_training, prepared_with
from hats.hazard.labels import hazard_labels
from hats.scene.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_argument(parser)
    add_hazard_label_arguments(parser)
    parser.add_argument("--model", default="builtin", help="builtin, or a file from `hats train hazards`")
    parser.add_argument(
        "--study",
        type=positive,
        metavar="STEPS",
        help="also train the ablations and the learning curve, this long each",
    )


def _print_tables(cases: Mapping[str, Sequence[scoring.Case]]) -> None:
    for title, score in (
        ("headline", scoring.headline),
        ("prioritisation (Table III)", scoring.prioritisation),
        ("SGDet (Table IV)", scoring.scene_graph_detection),
        ("relevance (Table V)", lambda these: scoring.classification(these, 0)),
        ("prominence (Table V)", lambda these: scoring.classification(these, scoring.INFO)),
    ):
        print_table(title, {masks: score(these) for masks, these in cases.items()})
    print_table(
        "relations (Table VI)",
        {
            f"{head}, {masks}": scoring.retrieval(these, number)
            for number, head in enumerate(scoring.HEADS)
            for masks, these in cases.items()
        },
    )


def run(arguments: argparse.Namespace) -> None:
    frames, held_out = labelled_splits(arguments, hazard_labels)
    require_held_out(held_out)
    if arguments.study and not frames:
        raise InputError("--study needs labelled frames of the split train")
    judge, preparation = (
        deployed(arguments.model),
        prepared_with(arguments.segmenter, arguments.sight, arguments.left_hand_traffic),
    )
    scored = for_scoring(preparation, held_out)
    print(f"{len(held_out)} frames, {sum(len(one.labels) for one in held_out)} labels")
    _print_tables({masks: cases_of(examples, judge) for masks, examples in scored.items()})
    if arguments.study:
        from hats.hazard.study import study

        rows = dict(study(for_training(preparation, frames), scored, arguments.study))
        for masks in scored:
            print_table(f"three seeds, {masks}", {name: row[masks] for name, row in rows.items()})
