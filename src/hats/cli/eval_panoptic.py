"""`hats eval panoptic`"""

import argparse
from collections.abc import Sequence

from tqdm import tqdm

from hats.cli.model_arguments import add_folder_argument, masked_frames, print_table
from hats.datasets.cityscapes import Frame
from hats.panoptic.scoring import PanopticScore
from hats.panoptic.segmenter import Segmenter, SegmenterSettings
from hats.scene.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_argument(parser)
    parser.add_argument("--model", default="builtin", help="builtin, a file of ours, mask2former, a hub name or folder")


def score(frames: Sequence[Frame], model: str) -> PanopticScore:
    segmenter, result = Segmenter(SegmenterSettings(model=model)), PanopticScore()
    for frame in tqdm(frames, "scoring", mininterval=2):
        instance_ids = frame.instance_ids()
        assert instance_ids is not None
        result.add(segmenter.segment(frame.picture()), instance_ids)
    return result


def run(arguments: argparse.Namespace) -> None:
    frames = masked_frames(arguments)[1]
    if not frames:
        raise InputError(f"{arguments.folder} has no frames with instanceIds masks under val")
    result = score(frames, arguments.model)
    print_table("class", result.by_class())
    print_table(f"{len(frames)} frames", {arguments.model: result.summary()})
