"""The hazard network: entities are described, look at one another, and go through ERES and TSGG."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from hats.hazard.attention import HEADS, ContextLayer, perceptron
from hats.hazard.cues import FLAGS, GEOMETRY
from hats.hazard.encoders import DEPTH_CHANNELS, RGB_CHANNELS, DisparityEncoder, RgbEncoder, pool
from hats.hazard.eres import Eres
from hats.hazard.tsgg import Tsgg
from hats.runtime.stored import load_network, read_header, save_network
from hats.scene.classes import ENTITY_CLASSES

KIND = "hazard"
_PLACE = [2, 4, 5, 6]
"""The measures whose differences say how two entities lie to each other."""


@dataclass(frozen=True)
class Architecture:
    measures: int
    scene: int
    knowledge_width: int
    severity_groups: tuple[int, ...]  # the size of each; none without the crash graph
    width: int = 64
    layers: int = 2
    eres: bool = True
    depth: bool = True


class HazardNetwork(nn.Module):
    centres: Tensor
    spreads: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, width, pooled = architecture, architecture.width, RGB_CHANNELS + DEPTH_CHANNELS
        self.register_buffer("centres", torch.zeros(architecture.measures))
        self.register_buffer("spreads", torch.ones(architecture.measures))
        self.rgb, self.disparity = RgbEncoder(), DisparityEncoder()
        self.doubt = nn.Dropout(0.3)  # what describes the whole frame would let the network learn frames by heart
        self.class_shift = nn.Embedding(len(ENTITY_CLASSES), 2 * width)
        self.describe = nn.Linear(architecture.measures + pooled, 2 * width)
        self.scene = nn.Linear(architecture.scene, 2 * width)
        self.embed = nn.Sequential(nn.GELU(), perceptron(2 * width, 2 * width, width, dropout=0.1))
        self.relate = nn.Sequential(nn.Linear(len(_PLACE), 8), nn.ReLU(), nn.Linear(8, HEADS))
        self.context = nn.ModuleList(ContextLayer(width) for _ in range(architecture.layers))
        self.norm = nn.LayerNorm(width)
        self.eres = Eres(width, RGB_CHANNELS) if architecture.eres else None
        self.plain_relevance = None if architecture.eres else nn.Linear(width, 2)
        self.visual, self.semantic = nn.Linear(pooled, width), nn.Linear(width + 2, width)
        self.geometry = nn.Linear(GEOMETRY, width)
        self.tsgg = Tsgg(width, architecture.knowledge_width, architecture.severity_groups)

    def forward(
        self,
        classes: Tensor,
        measures: Tensor,
        scene: Tensor,
        rgb: Tensor,
        depth: Tensor,
        masks: Tensor,
        selected: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """A batch of `network_inputs` to (B, N, ...) logits of relevance, mechanism, side and severity.

        In training, TSGG runs on the (B, N) `selected` entities alone, and its logits are (1, selected, ...).
        """
        absent = -1e4 * (classes < 0)[:, None, None, :]
        classes = classes.clamp(min=0).long()
        measures = ((measures - self.centres) / self.spreads).clamp(-5, 5)
        pooled = pool(torch.cat([self.rgb(rgb), self.disparity(depth * float(self.architecture.depth))], dim=1), masks)
        pooled, scene = self.doubt(pooled), torch.cat([scene[:, :FLAGS], self.doubt(scene[:, FLAGS:] - 0.5)], dim=1)

        described = self.describe(torch.cat([measures, pooled[:, 2:]], dim=2))
        entities = self.embed(described + self.class_shift(classes) + self.scene(scene)[:, None])
        places = measures[:, :, _PLACE]
        bias = self.relate(places[:, :, None] - places[:, None]).permute(0, 3, 1, 2) + absent
        for layer in self.context:
            entities = layer(entities, bias)
        entities = self.norm(entities)

        if self.eres is not None:
            relevance = told = self.eres(entities, pooled[:, :1, :RGB_CHANNELS], absent)
        else:
            assert self.plain_relevance is not None
            relevance = self.plain_relevance(entities)
            told = torch.zeros_like(relevance)
        visual = self.visual(pooled)
        path, ego = (visual[:, row : row + 1].expand_as(entities) for row in (0, 1))
        semantic = self.semantic(torch.cat([entities, told], dim=2))
        cues = [path, ego, visual[:, 2:], semantic, self.geometry(measures[:, :, :GEOMETRY])]
        if selected is not None:
            cues, classes = [cue[selected][None] for cue in cues], classes[selected][None]
        return relevance, *self.tsgg(cues, classes)


class Committee(nn.Module):
    """Networks trained from different seeds, whose logits are averaged: their errors are partly their own."""

    def __init__(self, members: Sequence[HazardNetwork]) -> None:
        super().__init__()
        self.members, self.architecture = nn.ModuleList(members), members[0].architecture

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        verdicts = [member(*inputs) for member in self.members]
        return tuple(torch.stack(head).mean(dim=0) for head in zip(*verdicts, strict=True))

    def save(self, path: Path) -> None:
        header = {"architecture": json.dumps(asdict(self.architecture)), "members": str(len(self.members))}
        save_network(self, path, KIND, header)

    @classmethod
    def load(cls, path: Path) -> "Committee":
        header = read_header(path, KIND)
        architecture = Architecture(**json.loads(header["architecture"]))
        committee = cls([HazardNetwork(architecture) for _ in range(int(header["members"]))])
        load_network(committee, path)
        return committee.eval()
