"""Runs the built-in network."""

from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.panoptic.grouping import group
from hats.panoptic.layout import INPUT_HEIGHT, INPUT_WIDTH, STRIDE, Cells
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.graph import Graph, digest_of, sample_picture
from hats.runtime.stored import read_header

if TYPE_CHECKING:
    from torch import nn

NOT_INT8 = ("/0/backbone/blocks.0/narrow/MatMul",)
"""This one product causes a fifth of the cells that 8 bits change."""


def builtin_graph(weights: Path) -> Graph:
    def build() -> "nn.Module":
        from torch.nn import Sequential

        from hats.panoptic.decoding import Decoding
        from hats.panoptic.network import SegmenterNetwork

        return Sequential(SegmenterNetwork(weights), Decoding(INPUT_HEIGHT // STRIDE, INPUT_WIDTH // STRIDE))

    read_header(weights, "segmenter")
    return Graph(
        "segmenter",
        digest_of(weights),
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
        cells = Cells(*self.runner(cv2.resize(rgb, (INPUT_WIDTH, INPUT_HEIGHT))[None]))
        return group(cells, width, height)
