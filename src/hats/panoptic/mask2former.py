"""The paper's segmenter, Mask2Former (Cheng et al., 2022), through transformers, with masks merged in the graph."""

import copy
import hashlib
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from hats.panoptic.backbone import normalised
from hats.panoptic.layout import INPUT_HEIGHT, INPUT_WIDTH
from hats.panoptic.regions import NO_CLASS, entities_of, nearest_resized
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.graph import Graph, digest_of, sample_picture
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING
from hats.scene.errors import InputError

HUB_NAME = "facebook/mask2former-swin-tiny-cityscapes-panoptic"
SURE, INTACT = 0.5, 0.8
"""A query counts if its class is this likely, and it wins this share of its own mask's pixels."""

_OTHER_NAMES = {
    "pavement": "sidewalk", "stop sign": "traffic sign", "tree": "vegetation", "grass": "terrain", "house": "building",
    "signboard": "traffic sign", "van": "car", "minibike": "motorcycle", "motorbike": "motorcycle",
}  # fmt: skip
"""What checkpoints trained on COCO or ADE20K call our classes."""


def entity_class(name: str) -> int:
    word = name.lower().replace("_", " ").split(",")[0].split("-")[0].strip()
    word = _OTHER_NAMES.get(word, word)
    return ENTITY_CLASSES.index(word) if word in ENTITY_CLASSES else NO_CLASS


class Merged(nn.Module):
    """Shapes are fixed, so that it exports: queries that do not count are zeroed, not removed."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        """(1, H, W, 3) bytes to each pixel's query plus 1, or 0, as (H / 2, W / 2); and the class of that query."""
        outputs = self.model(pixel_values=normalised(rgb))
        chances = outputs.class_queries_logits[0].float().softmax(dim=1)
        scores, labels = chances.max(dim=1)
        scores = scores * ((scores > SURE) & (labels < chances.shape[1] - 1)).float()
        masks = F.interpolate(outputs.masks_queries_logits, scale_factor=2.0, mode="bilinear")[0].sigmoid()
        weighted = masks * scores[:, None, None]
        best, winners = weighted.max(dim=0)
        won = (winners == torch.arange(len(scores), device=rgb.device)[:, None, None]).float().mean(dim=(1, 2))
        intact = won > INTACT * (masks >= 0.5).float().mean(dim=(1, 2))
        counts = (intact.float()[winners] * best > 0.5 * SURE).int()
        return (winners.int() + 1) * counts, labels[winners].int() * counts


def load_pretrained(name: str) -> transformers.PreTrainedModel:
    source = HUB_NAME if name == "mask2former" else str(Path(name).expanduser())
    try:
        loaded: Any = transformers.Mask2FormerForUniversalSegmentation.from_pretrained(
            source, use_safetensors=True, output_loading_info=True
        )
    except Exception as error:  # the hub's client and transformers raise many kinds
        raise InputError(f"cannot load the model {source}: {str(error).splitlines()[0]}") from error
    model, report = loaded
    if missing := [key for key in report["missing_keys"] if "class_predictor" in key or "transformer_module" in key]:
        raise InputError(f"{source} is no trained Mask2Former: it lacks {len(missing)} weights, such as {missing[0]}")
    return model.eval()


def mask2former_graph(model: nn.Module) -> Graph:
    digest = hashlib.sha256(f"{transformers.__version__} {digest_of()}".encode())
    for tensor in model.state_dict().values():
        digest.update(tensor.contiguous().numpy())
    # The export must not see the copy that torch is running on the GPU.
    return Graph(
        "mask2former",
        digest.hexdigest()[:16],
        lambda: Merged(copy.deepcopy(model)),
        lambda: (sample_picture(INPUT_WIDTH, INPUT_HEIGHT),),
        fp16=True,
    )


class Mask2FormerModel:
    def __init__(self, name: str, settings: RuntimeSettings) -> None:
        model = load_pretrained(name)
        names: Any = model.config.id2label
        self._classes = np.array([entity_class(names[label]) for label in range(len(names))], np.uint8)
        if ENTITY_CLASSES.index("car") not in self._classes:
            raise InputError(f"the model {name} has no class named car, so it would see no traffic")
        self.runner = load_runner(mask2former_graph(model), settings)

    def entities(self, rgb: NDArray[np.uint8]) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        queries, labels = self.runner(cv2.resize(rgb, (INPUT_WIDTH, INPUT_HEIGHT))[None])
        classes = np.where(queries > 0, self._classes[labels], NO_CLASS).astype(np.uint8)
        classes[_bonnet(queries, classes)] = NO_CLASS
        ids, found = entities_of(classes, np.where(classes >= FIRST_THING, queries, 0).astype(np.uint16))
        return nearest_resized(ids, *rgb.shape[1::-1]), found


def _bonnet(queries: NDArray, classes: NDArray) -> NDArray[np.bool_]:
    """Stock checkpoints never learnt the bonnet. A wide vehicle that lies along the picture's bottom edge is it."""
    low = queries[(3 * len(queries)) // 4 :]
    hidden = np.zeros(queries.shape, bool)
    for query in np.unique(low[classes[-len(low) :] >= ENTITY_CLASSES.index("car")]):
        mask = queries == query
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if rows[0] > 0.7 * len(mask) and rows[-1] > 0.95 * len(mask) and len(columns) > 0.4 * mask.shape[1]:
            hidden |= mask
    return hidden
