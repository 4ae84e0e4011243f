"""Trains the segmenter's decoder. The frozen backbone runs once for each augmented view, which is then used often."""

import hashlib
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from hats.datasets.cityscapes import Frame
from hats.panoptic import augment
from hats.panoptic.backbone import Backbone, normalised
from hats.panoptic.ground_truth import TAUGHT_CLASS
from hats.panoptic.layout import CLASSES, INPUT_HEIGHT, INPUT_WIDTH, STRIDE
from hats.panoptic.losses import Targets, panoptic_loss, targets_of
from hats.panoptic.network import SegmenterNetwork
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.graph import Graph
from hats.runtime.stored import save_network
from hats.runtime.training import Schedule, checkpoint_of, fast_precision, fit, mixed_precision, training_device

BATCH, CROPS = 4, 2
"""Frames in a step, and crops of each."""

PASTED = 0.35
"""The share of views that get another frame's road users."""

CROP_WIDTH, CROP_HEIGHT = 384, 256
POOL = 500
"""Views kept in memory, at 3 MB each."""


@dataclass(frozen=True)
class View:
    rgb: Tensor
    tokens: Tensor
    targets: Targets


class _Tokens(nn.Module):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, rgb: Tensor) -> tuple[Tensor]:
        return (self.backbone(normalised(rgb)),)


class Views:
    """A pool of recent augmented views, which shows frames with rare classes more often."""

    def __init__(self, frames: Sequence[Frame], backbone: Backbone, random: np.random.Generator) -> None:
        self._frames, self._random = frames, random
        self._pool: deque[View] = deque(maxlen=POOL)
        areas = np.array([_class_areas(_masks(frame)) for frame in tqdm(frames, "reading", mininterval=2)])
        self.class_weights = 1 / np.log(1.08 + areas.sum(0) / areas.sum())
        present = areas > 5e-4
        repeats = (present * np.sqrt(0.4 / present.mean(0).clip(0.02))).max(1).clip(1)
        self._chances = repeats / repeats.sum()
        digest = hashlib.sha256(b"".join(p.numpy().tobytes() for p in backbone.parameters())).hexdigest()[:16]
        blank = (np.zeros((1, INPUT_HEIGHT, INPUT_WIDTH, 3), np.uint8),)
        graph = Graph("backbone", digest, lambda: _Tokens(backbone), lambda: blank, int8=True, fp16=True)
        backend = "cuda" if training_device().type == "cuda" else "cpu"
        self._tokens_of = load_runner(graph, RuntimeSettings(backend, torch.get_num_threads()))
        self._maker = ThreadPoolExecutor(1)  # the backbone works on the next views while the decoder learns
        self._coming = deque(self._maker.submit(self._made, 1, _offspring(random)) for _ in range(4))

    def _drawn(self, random: np.random.Generator) -> tuple[NDArray, NDArray]:
        frame = self._frames[random.choice(len(self._frames), p=self._chances)]
        return augment.resized(frame.picture().rgb, _masks(frame))

    def _made(self, count: int, random: np.random.Generator) -> list[View]:
        views = []
        for _ in range(count):
            rgb, instance_ids = self._drawn(random)
            if random.random() < PASTED:
                rgb, instance_ids = augment.pasted(rgb, instance_ids, *self._drawn(random))
            rgb, instance_ids = augment.reframed(rgb, instance_ids, random)
            rgb = augment.degraded(augment.recoloured(rgb, random), random)
            tokens = torch.from_numpy(self._tokens_of(rgb[None])[0][0]).bfloat16()
            views.append(View(torch.from_numpy(rgb), tokens, targets_of(instance_ids)))
        return views

    def batch(self, fresh: int) -> list[View]:
        count = fresh if len(self._pool) >= min(POOL // 5, len(self._frames)) else BATCH
        self._coming.append(self._maker.submit(self._made, count, _offspring(self._random)))
        self._pool.extend(self._coming.popleft().result())
        return [self._pool[index] for index in self._random.choice(len(self._pool), BATCH)]

    def crop_corner(self, view: View) -> tuple[int, int]:
        """In pixels, on the backbone's grid, around a cell of a class that is drawn evenly from those in view."""
        classes = view.targets.classes.numpy()
        row, column = self._random.choice(np.argwhere(classes == self._random.choice(np.unique(classes))))
        top = row * STRIDE - self._random.uniform(0.2, 0.8) * CROP_HEIGHT
        left = column * STRIDE - self._random.uniform(0.2, 0.8) * CROP_WIDTH
        top, left = np.clip([top, left], 0, [INPUT_HEIGHT - CROP_HEIGHT, INPUT_WIDTH - CROP_WIDTH])
        return round(top / 32) * 32, round(left / 32) * 32


def _offspring(random: np.random.Generator) -> np.random.Generator:
    return np.random.default_rng(random.integers(2**63))


def _masks(frame: Frame) -> NDArray:
    instance_ids = frame.instance_ids()
    assert instance_ids is not None
    return instance_ids


def _class_areas(instance_ids: NDArray) -> NDArray:
    classes = TAUGHT_CLASS[instance_ids[::STRIDE, ::STRIDE]]
    return np.bincount(classes.ravel(), minlength=256)[:CLASSES] / classes.size


def _cropped(maps: Sequence[Tensor], corners: Sequence[tuple[int, int]], stride: int) -> Tensor:
    """Stacks a crop of each (h, w, ...) map."""
    return torch.stack(
        [
            cells[top // stride : (top + CROP_HEIGHT) // stride, left // stride : (left + CROP_WIDTH) // stride]
            for cells, (top, left) in zip(maps, corners, strict=True)
        ]
    )


def train_segmenter(frames: Sequence[Frame], start: Path | None, out: Path, schedule: Schedule) -> None:
    """With no `start`, begins from the published backbone and a new decoder."""
    torch.manual_seed(0)
    network, device = SegmenterNetwork(start), training_device()
    if start is None:
        network.backbone.load_pretrained()
    checkpoint = checkpoint_of(out)
    random = np.random.default_rng(int(checkpoint.stat().st_mtime) if checkpoint.exists() else 0)
    views = Views(frames, network.backbone, random)
    decoder = network.decoder.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    class_weights = torch.tensor(views.class_weights, dtype=torch.float32, device=device)

    def loss_at(step: int) -> Tensor:
        batch = views.batch(fresh=BATCH if device.type == "cuda" else 1)
        corners = [views.crop_corner(view) for view in CROPS * batch]
        parts = [[getattr(view.targets, name) for view in batch] for name in ("classes", "reach", "weights")]
        with mixed_precision(device):
            meaning = decoder.understand(
                torch.stack([view.tokens for view in batch]).to(device, fast_precision(device))
            )
            image = normalised(_cropped([view.rgb for view in CROPS * batch], corners, 1).to(device))
            crops = _cropped(CROPS * meaning.permute(0, 2, 3, 1).unbind(), corners, 2 * STRIDE).permute(0, 3, 1, 2)
            fine, coarse = decoder.outline(crops, image), decoder.coarse_head(meaning)
        in_crops = Targets(*(_cropped(CROPS * part, corners, STRIDE).to(device) for part in parts))
        row, column = random.integers(0, 2, 2)
        whole = Targets(*(torch.stack([cells[row::2, column::2] for cells in part]).to(device) for part in parts))
        return panoptic_loss(fine, in_crops, class_weights) + 0.5 * panoptic_loss(coarse, whole, class_weights)

    fit(decoder, loss_at, schedule, checkpoint, run=f"{len(frames)} frames from {start}")
    save_network(network, out, "segmenter", int8_prefix="backbone.")
    checkpoint.unlink(missing_ok=True)
