"""Trains the sight network, on lanes, on looks or on both."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from hats.runtime.stored import save_network
from hats.runtime.training import Schedule, checkpoint_of, fit, mixed_precision, training_device
from hats.sight.examples import LaneExample, LookExample
from hats.sight.looks import LOOKS
from hats.sight.network import SightNetwork
from hats.sight.reader import KIND

LANES, CLOSE_UPS = 24, 128
"""In a step."""

LEARNING_RATE = 4e-3
PAST_THE_LABEL = 0.3
"""The weight of a station beyond the labelled part of a lane, where it is taken to run straight on."""


def _lane_loss(traced: Tensor, bearings: Tensor, labelled: Tensor) -> Tensor:
    """The error, with a pull on the doubt towards it. The doubt does not weight the error: turns would be given up."""
    errors, doubts = (traced[..., :2] - bearings).abs().mean(dim=2), traced[..., 2]
    losses = 3 * (1 + errors / 0.1).log() + 10 * errors + 0.1 * (errors.detach() / doubts + doubts.log())
    return (losses * torch.where(labelled, 1.0, PAST_THE_LABEL)).mean()


def train_sight(
    lanes: Sequence[LaneExample],
    looks: Sequence[LookExample],
    start: Path | None,
    out: Path,
    schedule: Schedule,
) -> None:
    torch.manual_seed(0)
    device = training_device()
    network = SightNetwork(start).to(device)
    wanted = np.array([example.look for example in looks], int)
    chances = np.bincount(wanted, minlength=len(LOOKS))[wanted] ** -0.3  # rare looks, such as a stop sign, come sooner

    def loss_at(step: int) -> Tensor:
        random, losses = np.random.default_rng(step), []

        def batch(examples: Sequence[LaneExample | LookExample], chosen: np.ndarray) -> list[Tensor]:
            parts = zip(*(examples[index].varied(random) for index in chosen), strict=True)
            return [torch.from_numpy(np.stack(part)).to(device) for part in parts]

        with mixed_precision(device):
            if lanes:
                *inputs, bearings, labelled = batch(lanes, random.integers(len(lanes), size=LANES))
                losses.append(_lane_loss(network.lane(*inputs), bearings.float(), labelled))
            if looks:
                *inputs, targets = batch(looks, random.choice(len(looks), CLOSE_UPS, p=chances / chances.sum()))
                losses.append(F.cross_entropy(network.looks(*inputs), targets))
        return torch.stack(losses).sum()

    fit(network, loss_at, schedule, checkpoint_of(out), f"{len(lanes)} lanes and {len(looks)} looks from {start}")
    save_network(network, out, KIND)
    checkpoint_of(out).unlink(missing_ok=True)
