"""The loop that trains a network: schedule, progress, checkpoints and resumption. Nodes never import it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm import tqdm

from hats.scene.errors import InputError
from hats.scene.output import whole_or_nothing

CHECKPOINT_SECONDS = 60


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_precision(device: torch.device) -> torch.dtype:
    """bf16, but only where the hardware has it: elsewhere it is slower than fp32."""
    native = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_precision(device) == torch.bfloat16)


def checkpoint_of(model: Path) -> Path:
    return model.with_name(model.name + ".checkpoint")


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.05

    def rate_at(self, step: int) -> float:
        warm = min(1.0, (step + 1) / (0.03 * self.steps))
        return self.learning_rate * warm * (0.01 + 0.99 * (1 + math.cos(math.pi * step / self.steps)) / 2)


def _save(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, step: int, run: str) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    with whole_or_nothing(path, overwrite=True) as draft:
        packed = {name: value.cpu().contiguous() for name, value in tensors.items()}
        save_file(packed, draft, {"kind": "an unfinished training", "step": str(step), "run": run})


def _resume(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, run: str) -> int:
    with safe_open(path, "pt") as file:
        header = file.metadata()
    if header["run"] != run:
        raise InputError(f"{path} is from a training with other data or options: repeat those, or delete it")
    groups: dict[str, dict[str, Tensor]] = {}
    for key, value in load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    network.load_state_dict(groups.pop("network"))
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(key): value for key, value in groups.items()}})
    return int(header["step"])


def fit(
    network: nn.Module, loss_at: Callable[[int], Tensor], schedule: Schedule, checkpoint: Path | None, run: str = ""
) -> None:
    """Trains in place, going on from `checkpoint` if it exists. `run` names the data and options that must match."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    matrices, vectors = [p for p in parameters if p.ndim > 1], [p for p in parameters if p.ndim <= 1]
    groups = [{"params": matrices, "weight_decay": schedule.weight_decay}, {"params": vectors, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    run = f"{run} {schedule}"
    first = _resume(checkpoint, network, optimiser, run) if checkpoint and checkpoint.exists() else 0
    network.train()
    torch.set_flush_denormal(True)  # the moments of idle units decay into numbers that a CPU is slow on
    saved, mean_loss = time.monotonic(), None
    progress = tqdm(range(first, schedule.steps), "training", schedule.steps, initial=first, mininterval=2)
    for step in progress:
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(step)
        loss = loss_at(step)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 2.0)
        optimiser.step()
        mean_loss = loss.item() if mean_loss is None else 0.98 * mean_loss + 0.02 * loss.item()
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
            _save(checkpoint, network, optimiser, step + 1, run)
            saved = time.monotonic()
    torch.set_flush_denormal(False)
    network.eval()
