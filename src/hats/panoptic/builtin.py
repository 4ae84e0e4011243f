"""Runs the built-in network."""

from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.panoptic.grouping import group
from hats.panoptic.layout import INPUT_HEIGHT, INPUT_WIDTH
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.graph import Graph, digest_of, sample_picture
from hats.runtime.stored import read_header
from hats.scene.classes import ENTITY_CLASSES

if TYPE_CHECKING:
    from torch import nn

LEANINGS = {
    "person": 0.6, "rider": 0.3, "bicycle": 0.3, "motorcycle": 0.3, "traffic light": 0.3, "traffic sign": 0.3,
    "pole": 0.2, "truck": -1.0, "bus": -1.0, "train": -1.0,
}  # fmt: skip
"""Added to the logits. A missed pedestrian costs more than an outline that is a little too wide, and training shows the
large vehicles more often than a road does."""

NOT_INT8 = ("/backbone/blocks.0/narrow/MatMul",)
"""This one product causes a fifth of the cells that 8 bits change."""


def builtin_graph(weights: Path) -> Graph:
    def build() -> "nn.Module":
        from hats.panoptic.network import SegmenterNetwork

        return SegmenterNetwork(weights)

    read_header(weights, "segmenter")
    digest = digest_of(
        weights, *(Path(__file__).with_name(name) for name in ("backbone.py", "network.py", "builtin.py"))
    )
    return Graph(
        "segmenter",
        digest,
        build,
        lambda: (sample_picture(INPUT_WIDTH, INPUT_HEIGHT),),
        int8=True,
        fp16=True,
        not_int8=NOT_INT8,
    )


class BuiltinModel:
    def __init__(self, weights: Path, settings: RuntimeSettings) -> None:
        self.runner = load_runner(builtin_graph(weights), settings)

    def entities(self, rgb: NDArray[np.uint8]) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        height, width = rgb.shape[:2]
        (output,) = self.runner(cv2.resize(rgb, (INPUT_WIDTH, INPUT_HEIGHT))[None])
        for name, leaning in LEANINGS.items():
            output[0, ENTITY_CLASSES.index(name)] += leaning
        return group(output[0], width, height)
