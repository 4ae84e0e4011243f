"""Traffic scene graph generation: equations 20 to 25 of the HATS paper."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hats.hazard.attention import Attention, perceptron
from hats.scene.classes import CAMERA_SIDES, ENTITY_CLASSES, MECHANISMS, SEVERITIES

PRIOR_WIDTH = 16


class Gate(nn.Module):
    """Equations 20 and 21: a learned weight for each channel of each cue."""

    def __init__(self, cues: int, width: int) -> None:
        super().__init__()
        self.cues = cues
        self.weights = nn.Sequential(nn.LayerNorm(cues * width), perceptron(cues * width, width // 2, cues * width))

    def forward(self, cues: Sequence[Tensor]) -> Tensor:
        joined = torch.cat(list(cues), dim=2)  # (20)
        return (torch.sigmoid(self.weights(joined)) * joined).unflatten(2, (self.cues, -1)).sum(dim=2)  # (21)


class Tsgg(nn.Module):
    """The crash graph's vectors are stored with the weights. With no severity groups, it is the "without KGE" model."""

    class_vectors: Tensor
    severity_vectors: Tensor

    def __init__(self, width: int, knowledge_width: int, group_sizes: Sequence[int]) -> None:
        super().__init__()
        self.group_sizes = list(group_sizes)
        self.register_buffer("class_vectors", torch.zeros(len(ENTITY_CLASSES), knowledge_width))
        self.register_buffer("severity_vectors", torch.zeros(1, sum(group_sizes), knowledge_width))
        self.prototypes = nn.Parameter(torch.randn(len(MECHANISMS), knowledge_width), requires_grad=not group_sizes)
        self.knowledge = nn.Linear(knowledge_width, width)
        self.pair_gate, self.side_gate = Gate(6, width), Gate(5, width)
        self.align = nn.Linear(width, PRIOR_WIDTH)
        self.priors = nn.ModuleList(Attention(PRIOR_WIDTH, knowledge_width) for _ in group_sizes)
        self.prior_norm = nn.LayerNorm(PRIOR_WIDTH * len(group_sizes))
        self.mechanism = nn.Sequential(
            nn.Linear(width, width), nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, knowledge_width)
        )
        self.log_temperature = nn.Parameter(torch.tensor(2.7))
        self.side = nn.Sequential(nn.LayerNorm(width), perceptron(width, width, len(CAMERA_SIDES)))
        self.severity = nn.Sequential(
            nn.Linear(width + PRIOR_WIDTH * len(group_sizes), width),
            nn.LayerNorm(width),
            nn.GELU(),
            nn.Linear(width, len(SEVERITIES)),
        )

    def forward(self, image_cues: Sequence[Tensor], classes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Five (B, N, D) cues (path, ego, visual, semantic, geometry) to logits of mechanism, side and severity."""
        pair = self.pair_gate([*image_cues, self.knowledge(self.class_vectors[classes])])
        evidence = pair
        if self.group_sizes:
            query, groups = self.align(pair), self.severity_vectors.split(self.group_sizes, dim=1)
            priors = [attend(query, group)[0] for attend, group in zip(self.priors, groups, strict=True)]
            evidence = torch.cat([pair, self.prior_norm(torch.cat(priors, dim=2))], dim=2)  # (22)
        cosines = F.normalize(self.mechanism(pair), dim=2, eps=1e-4) @ F.normalize(self.prototypes, dim=1).T
        mechanism = self.log_temperature.exp() * cosines  # (23)
        return mechanism, self.side(self.side_gate(image_cues)), self.severity(evidence)  # (24), (25)
