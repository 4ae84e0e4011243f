"""The built-in segmenter: a frozen backbone for meaning, and a small trained decoder for outlines and instances."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hats.panoptic.backbone import COLUMNS, FEATURES, ROWS, Backbone, normalised
from hats.panoptic.layout import BOX, CHANNELS
from hats.runtime.stored import load_network

CONTEXT, MIDDLE, FINE = 160, 64, 32


def convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, 3, stride, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Decoder(nn.Module):
    """In two halves, so that training can give the first a whole frame and the costly second a crop."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(FEATURES, 2 * CONTEXT)
        self.reduce = nn.Linear(2 * CONTEXT, CONTEXT)
        self.context = nn.ModuleList(convolution(CONTEXT, CONTEXT, dilation=step) for step in (1, 2, 4, 1))
        self.unfold = nn.Linear(3 * CONTEXT, 16 * MIDDLE)
        self.coarse_head = nn.Conv2d(MIDDLE, CHANNELS, 1)
        self.stem = nn.Sequential(convolution(3, 16, 2), convolution(16, FINE, 2))
        self.detail = nn.Sequential(convolution(FINE, MIDDLE, 2), convolution(MIDDLE, MIDDLE))
        self.middle = nn.ModuleList(convolution(MIDDLE, MIDDLE) for _ in range(2))
        self.middle_head = nn.Conv2d(MIDDLE, CHANNELS, 1)
        self.lift = nn.Conv2d(MIDDLE, FINE, 1)
        self.fine = convolution(FINE, FINE)
        self.fine_head = nn.Conv2d(FINE, CHANNELS, 1)
        for head in (self.coarse_head, self.middle_head):
            assert head.bias is not None
            head.bias.data[BOX] = 2.0
        nn.init.zeros_(self.fine_head.weight)

    def understand(self, tokens: Tensor) -> Tensor:
        """(B, ROWS * COLUMNS, FEATURES) to (B, MIDDLE, H / 8, W / 8)."""
        local = F.relu(self.project(tokens))
        context = self.reduce(local).unflatten(1, (ROWS, COLUMNS)).permute(0, 3, 1, 2)
        for layer in self.context:
            context = context + layer(context)
        both = F.relu(self.unfold(_joined(local, context)))
        blocks = both.reshape(-1, ROWS, COLUMNS, 4, 4 * MIDDLE).transpose(2, 3)
        return blocks.reshape(-1, 4 * ROWS, 4 * COLUMNS, MIDDLE).permute(0, 3, 1, 2)

    def outline(self, meaning: Tensor, image: Tensor) -> Tensor:
        """The result of `understand` and the normalised (B, 3, H, W) image, to (B, CHANNELS, H / 4, W / 4)."""
        edges = self.stem(image)
        middle = meaning + self.detail(edges)
        for layer in self.middle:
            middle = middle + layer(middle)
        fine = self.fine(edges + _doubled(self.lift(middle)))
        return _doubled(self.middle_head(middle)) + self.fine_head(fine)


def _joined(local: Tensor, context: Tensor) -> Tensor:
    return torch.cat([local, context.flatten(2).transpose(1, 2)], dim=2)


def _doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")


class SegmenterNetwork(nn.Module):
    def __init__(self, weights: Path | None = None) -> None:
        super().__init__()
        self.backbone, self.decoder = Backbone(), Decoder()
        if weights:
            load_network(self, weights)

    def forward(self, rgb: Tensor) -> Tensor:
        """(1, H, W, 3) bytes to (1, CHANNELS, H / 4, W / 4)."""
        image = normalised(rgb)
        return self.decoder.outline(self.decoder.understand(self.backbone(image)), image)
