"""Two small networks in one graph: one traces the lane in the road view, and one reads close-ups."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hats.depth.outlines import SURFACES
from hats.panoptic.network import convolution
from hats.runtime.stored import load_network
from hats.sight.looks import LOOKS, POSSIBLE, SIZE
from hats.sight.road_view import COLUMNS, ROWS, STATIONS, WIDEST

_CELLS = COLUMNS // 8


def _balanced(rgb: Tensor, by_channel: bool) -> Tensor:
    """(B, H, W, 3) bytes to (B, 3, H, W) about zero, so that exposure does not count."""
    image = rgb.float().permute(0, 3, 1, 2).contiguous()
    return image / (image.mean(dim=(2, 3) if by_channel else (1, 2, 3), keepdim=True) + 12) - 1


class LaneNetwork(nn.Module):
    surfaces: Tensor
    bearings: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("surfaces", torch.from_numpy(SURFACES), persistent=False)
        centres = np.linspace(WIDEST, -WIDEST, 2 * _CELLS + 1, dtype=np.float32)[1::2]
        self.register_buffer("bearings", torch.from_numpy(centres.copy()), persistent=False)
        self.markings, self.masks = convolution(3, 16, 2), nn.Linear(SURFACES.shape[1], 16)
        self.near = nn.Sequential(convolution(16, 32, 2), convolution(32, 32), convolution(32, 64, 2))
        self.places = nn.Parameter(torch.zeros(2, 64, ROWS // 8, _CELLS))  # one for each side of traffic
        self.context = nn.ModuleList(convolution(64, 64, dilation=step) for step in (1, 2, 4, 1))
        self.whole = nn.Sequential(nn.Linear(64 * 8, 64), nn.ReLU(), nn.Linear(64, 64))
        self.columns = nn.Sequential(nn.Conv1d(64 * ROWS // 8, 96, 1), nn.BatchNorm1d(96), nn.ReLU())
        self.head = nn.Conv1d(96, 4 * len(STATIONS), 3, padding=1)

    def forward(self, rgb: Tensor, classes: Tensor, left_hand: Tensor) -> Tensor:
        """Road views, with classes at half their size, to (B, stations, 3): two edges' bearings, and their doubt."""
        masks = self.masks(self.surfaces[classes.long()]).permute(0, 3, 1, 2)
        image = _balanced(rgb, by_channel=True).contiguous(memory_format=torch.channels_last)
        features = self.near(self.markings(image) + masks) + self.places[left_hand.long()]
        for number, layer in enumerate(self.context):
            features = features + layer(features)
            if number == 1:
                features = features + self.whole(F.avg_pool2d(features, (4, 8)).flatten(1))[:, :, None, None]
        votes = self.head(self.columns(features.flatten(1, 2))).float().unflatten(1, (4, len(STATIONS)))
        weights = votes[:, 0].softmax(dim=2)
        shift, width, doubt = ((votes[:, part] * weights).sum(dim=2) for part in (1, 2, 3))
        centre = (weights * self.bearings).sum(dim=2) + 0.05 * shift
        half_width = 1.6 * (0.3 * width).exp() / torch.tensor(STATIONS, dtype=torch.float32, device=rgb.device)
        return torch.stack([centre + half_width, centre - half_width, 0.02 * doubt.clamp(-3, 3).exp()], dim=2)


class LookNetwork(nn.Module):
    impossible: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("impossible", -100.0 * torch.from_numpy(~POSSIBLE), persistent=False)
        widths, strides = (3, 16, 32, 32, 64, 64, 96), (1, 2, 1, 2, 1, 2)
        self.layers = nn.Sequential(*map(convolution, widths, widths[1:], strides))
        self.describe = nn.Sequential(nn.Dropout(0.2), nn.Linear(widths[-1] * (SIZE // 8) ** 2, 128))
        self.shape, self.kind = nn.Linear(1, 128), nn.Embedding(len(POSSIBLE), 128)
        self.head = nn.Sequential(nn.LayerNorm(128), nn.ReLU(), nn.Linear(128, len(LOOKS)))

    def forward(self, close_ups: Tensor, classes: Tensor, slenderness: Tensor) -> Tensor:
        """(N, SIZE, SIZE, 3) bytes to (N, looks) logits."""
        image = _balanced(close_ups, by_channel=False).contiguous(memory_format=torch.channels_last)
        seen = self.describe(self.layers(image).flatten(1))
        told = self.shape(slenderness[:, None]) + self.kind(classes.long())
        return self.head(seen + 0.2 * told).float() + self.impossible[classes.long()]


class SightNetwork(nn.Module):
    def __init__(self, weights: Path | None = None) -> None:
        super().__init__()
        self.lane, self.looks = LaneNetwork(), LookNetwork()
        if weights:
            load_network(self, weights)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.lane(*inputs[:3]), self.looks(*inputs[3:]).softmax(dim=1)
