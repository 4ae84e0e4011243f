"""The post-processing that each cell can do alone. It is part of the graph, so it runs wherever the network does."""

from functools import reduce

import torch
from torch import Tensor, nn

from hats.panoptic.layout import BOX, CLASSES, QUALITY
from hats.scene.classes import ENTITY_CLASSES

LEANINGS = {
    "person": 0.6, "rider": 0.3, "bicycle": 0.3, "motorcycle": 0.3, "traffic light": 0.3, "traffic sign": 0.3,
    "pole": 0.2, "truck": -1.0, "bus": -1.0, "train": -1.0,
}  # fmt: skip
"""Added to the logits. A missed pedestrian costs more than an outline that is a little too wide, and training shows the
large vehicles more often than a road does."""


class Decoding(nn.Module):
    leanings: Tensor
    numbers: Tensor
    places: Tensor
    outwards: Tensor

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        y, x = torch.meshgrid(torch.arange(float(rows)), torch.arange(float(columns)), indexing="ij")
        leanings = torch.tensor([LEANINGS.get(name, 0.0) for name in (*ENTITY_CLASSES, "")])
        self.register_buffer("leanings", leanings[:, None, None])
        self.register_buffer("numbers", torch.arange(float(CLASSES))[:, None, None])
        self.register_buffer("places", torch.stack([x, y, x, y]))
        self.register_buffer("outwards", torch.tensor([-1.0, -1.0, 1.0, 1.0])[:, None, None])

    def forward(self, output: Tensor) -> tuple[Tensor, ...]:
        """(1, CHANNELS, rows, columns) to the fields of `Cells`."""
        output = output[0].float()
        logits = output[:CLASSES] + self.leanings
        # Class by class, since ONNX Runtime is slow to reduce over a first axis.
        below_best = logits - reduce(torch.maximum, logits.unbind())
        classes = reduce(torch.maximum, (CLASSES * below_best.floor() + self.numbers).unbind())
        chances = 1 / reduce(torch.add, below_best.exp().unbind())
        boxes = self.places + self.outwards * output[BOX].clamp(max=6.0).exp()
        return logits, classes.int(), chances, boxes, output[QUALITY].sigmoid()
