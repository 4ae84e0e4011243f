"""Trains the hazard network: focal losses balanced by frequency, after a warm-up of ERES alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from hats.hazard.cues import CANDIDATES, network_inputs
from hats.hazard.examples import UNKNOWN, Example
from hats.hazard.judgement import Judgement
from hats.hazard.network import Architecture, Committee, HazardNetwork
from hats.knowledge.priors import load_priors
from hats.runtime.training import Schedule, fit, training_device

BATCH, LEARNING_RATE = 16, 5e-3
MEMBERS = 3
WARM_UP = 0.05
"""The share of the steps in which only relevance is learnt."""

FOCUS, BALANCE = 1.0, 0.15
"""The focal loss's exponent, and that of the inverse frequency which weights a class."""

NOISE = 0.12
"""Added to each measure in training, in units of its spread."""


@dataclass(frozen=True)
class Variant:
    """Which of the paper's parts are in."""

    eres: bool = True
    knowledge: bool = True
    depth: bool = True


def _new_network(examples: Sequence[Example], variant: Variant) -> HazardNetwork:
    priors, cues = load_priors(), examples[0].cues
    groups = list(priors.severity_groups.values()) if variant.knowledge else []
    sizes = (cues.measures.shape[1], len(cues.scene), priors.classes.shape[1], tuple(map(len, groups)))
    network = HazardNetwork(Architecture(*sizes, eres=variant.eres, depth=variant.depth))
    measures = torch.from_numpy(np.concatenate([example.cues.measures for example in examples]))
    network.centres, network.spreads = measures.mean(dim=0), measures.std(dim=0) + 0.02
    if variant.knowledge:
        network.tsgg.class_vectors = torch.tensor(priors.classes, dtype=torch.float32)
        network.tsgg.prototypes.data = torch.tensor(priors.mechanisms, dtype=torch.float32)
        network.tsgg.severity_vectors = torch.tensor(np.concatenate(groups)[None], dtype=torch.float32)
    return network


def new_committee(examples: Sequence[Example], variant: Variant, seed: int, members: int = MEMBERS) -> Committee:
    torch.manual_seed(seed)
    return Committee([_new_network(examples, variant) for _ in range(members)])


def _batch(examples: Sequence[Example], device: torch.device) -> tuple[list[Tensor], Tensor]:
    targets = np.full((len(examples), CANDIDATES, 4), UNKNOWN)
    for padded, example in zip(targets, examples, strict=True):
        padded[: len(example.cues.entities)] = example.truth.targets[example.cues.entities]
    parts = zip(*(network_inputs(example.cues) for example in examples), strict=True)
    return [torch.from_numpy(np.stack(part)).to(device) for part in parts], torch.from_numpy(targets).to(device)


def _focal(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    known = targets != UNKNOWN
    surprise = F.cross_entropy(logits[known], targets[known], reduction="none")
    emphasis = weights[targets[known]]
    return (emphasis * (1 - (-surprise).exp()) ** FOCUS * surprise).sum() / emphasis.sum().clamp(min=1e-6)


def train_hazards(
    committee: Committee, examples: Sequence[Example], schedule: Schedule, seed: int, checkpoint: Path | None = None
) -> None:
    device = training_device()
    committee.to(device)
    everything = np.concatenate([example.truth.targets[example.cues.entities] for example in examples])
    counts = [np.bincount(column[column != UNKNOWN], minlength=8) + 20 for column in everything.T]
    weights = torch.tensor((np.array(counts) / len(everything)) ** -BALANCE, dtype=torch.float32, device=device)

    def loss_of(network: Any, number: int, step: int) -> Tensor:
        chosen = np.random.default_rng([seed, number, step]).integers(len(examples), size=BATCH)
        inputs, targets = _batch([examples[index] for index in chosen], device)
        inputs[1] += NOISE * network.spreads * torch.randn_like(inputs[1])
        selected = targets[..., 0] == 1
        logits = network(*inputs, selected)
        relevance = _focal(logits[0], targets[..., 0], weights[0])
        heads = [_focal(logits[head][0], targets[selected][:, head], weights[head]) for head in (1, 2, 3)]
        return 4 * relevance + (step >= WARM_UP * schedule.steps) * (0.5 * heads[0] + 0.5 * heads[1] + heads[2])

    def loss_at(step: int) -> Tensor:
        return torch.stack([loss_of(member, number, step) for number, member in enumerate(committee.members)]).mean()

    fit(committee, loss_at, schedule, checkpoint, f"{len(examples)} examples, seed {seed}, {committee.architecture}")
    committee.cpu()


def judgements(committee: Committee, examples: Sequence[Example]) -> list[Judgement]:
    results = []
    for first in range(0, len(examples), BATCH):
        batch = examples[first : first + BATCH]
        with torch.no_grad():
            logits = [head.numpy() for head in committee.eval()(*_batch(batch, torch.device("cpu"))[0])]
        for row, example in enumerate(batch):
            entities = len(example.truth.targets) - 1
            results.append(Judgement.from_logits([head[row] for head in logits], example.cues, entities))
    return results
