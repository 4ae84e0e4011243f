"""Attention, written out so that its weights are at hand and its ONNX graph is plain."""

import torch
from torch import Tensor, nn

HEADS = 4


class Attention(nn.Module):
    def __init__(self, width: int, source_width: int | None = None) -> None:
        super().__init__()
        self.query, self.mix = nn.Linear(width, width), nn.Linear(width, width)
        self.key, self.value = (nn.Linear(source_width or width, width) for _ in range(2))

    def forward(self, queries: Tensor, sources: Tensor, bias: Tensor | float = 0.0) -> tuple[Tensor, Tensor]:
        """(B, Q, D) attends to (B, S, D'), with a bias of (B, HEADS, Q, S). Gives (B, Q, D) and weights (B, Q, S)."""
        query, key, value = (
            projected.unflatten(2, (HEADS, -1)).transpose(1, 2)
            for projected in (self.query(queries), self.key(sources), self.value(sources))
        )
        weights = torch.softmax(query @ key.transpose(2, 3) * query.shape[3] ** -0.5 + bias, dim=3)
        return self.mix((weights @ value).transpose(1, 2).flatten(2)), weights.mean(dim=1)


def perceptron(inputs: int, hidden: int, outputs: int, dropout: float = 0.0) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, outputs))


class ContextLayer(nn.Module):
    """Lets each entity look at the others: a car behind a row of parked cars does not matter."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention, self.feed = Attention(width), perceptron(width, 2 * width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))

    def forward(self, entities: Tensor, bias: Tensor) -> Tensor:
        normed = self.norms[0](entities)
        entities = entities + self.attention(normed, normed, bias)[0]
        return entities + self.feed(self.norms[1](entities))
