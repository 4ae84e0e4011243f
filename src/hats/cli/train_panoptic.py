"""`hats train panoptic`"""

import argparse

from hats.cli.eval_panoptic import score
from hats.cli.model_arguments import add_training_arguments, masked_frames, print_before_and_after, starting_point
from hats.scene.errors import InputError

add_arguments = add_training_arguments


def run(arguments: argparse.Namespace) -> None:
    start = starting_point(arguments, "segmenter")
    frames, held_out = masked_frames(arguments)
    if not frames:
        raise InputError(f"{arguments.folder} has no frames with instanceIds masks under train")

    from hats.panoptic.training import train_segmenter
    from hats.runtime.training import Schedule

    schedule = Schedule(arguments.steps or 6 * len(frames), arguments.learning_rate or (5e-4 if start else 2.5e-3))
    train_segmenter(frames, start, arguments.out, schedule)
    print_before_and_after(held_out, start, arguments.out, lambda these, model: score(these, model).summary())
    print(f"\nwrote {arguments.out}; launch with model:={arguments.out.resolve()}")
