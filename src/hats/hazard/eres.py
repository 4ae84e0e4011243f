"""Ego-path related entities selection: equations 2 to 6 of the HATS paper."""

import torch
from torch import Tensor, nn

from hats.hazard.attention import Attention, perceptron


class Eres(nn.Module):
    def __init__(self, width: int, path_width: int) -> None:
        super().__init__()
        self.path, self.attention = nn.Linear(path_width, width), Attention(width)
        self.context_gain, self.gate_gain = (nn.Parameter(torch.tensor(0.5)) for _ in range(2))
        self.classifier = perceptron(width + 1, width, 2)

    def forward(self, entities: Tensor, pooled_path: Tensor, absent: Tensor) -> Tensor:
        """Entities (B, N, D), the path (B, 1, C) and a bias against padding (B, 1, 1, N) to logits (B, N, 2)."""
        path = self.path(pooled_path)  # (2)
        summary, weights = self.attention(path, entities, absent)  # (3)
        weights = weights.transpose(1, 2)
        fused = entities + self.context_gain * summary + self.gate_gain * weights * path  # (4)
        return self.classifier(torch.cat([fused, weights], dim=2))  # (5)
