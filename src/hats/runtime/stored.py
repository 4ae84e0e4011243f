"""Networks on disk: safetensors, marked with what they are and their format's version."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from hats.scene.errors import InputError
from hats.scene.output import whole_or_nothing

if TYPE_CHECKING:
    from torch import nn

FORMAT = "1"
SCALE = ".int8_scale"


def read_header(path: Path, kind: str) -> dict[str, str]:
    """The file's metadata, once it is known to hold this kind of model."""
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise InputError(f"cannot load the {kind} model {path}: {error}") from error
    if header.get("kind") != kind:
        raise InputError(f"{path} holds {header.get('kind', 'no HATS model')}, not a {kind} model")
    if header.get("format") != FORMAT:
        raise InputError(f"{path} has format {header.get('format')}, and this HATS reads {FORMAT}: upgrade HATS")
    return header


def save_network(
    network: "nn.Module", path: Path, kind: str, header: Mapping[str, str] = {}, int8_prefix: str | None = None
) -> None:
    """Matrices under `int8_prefix` take a byte a value, with a scale for each row, and other matrices two."""
    arrays: dict[str, NDArray] = {}
    for name, tensor in network.state_dict().items():
        array = tensor.detach().cpu().contiguous().numpy()
        if int8_prefix and name.startswith(int8_prefix) and array.ndim == 2:
            arrays[name + SCALE] = np.abs(array).max(axis=1, keepdims=True).clip(1e-12) / 127
            array = np.rint(array / arrays[name + SCALE]).astype(np.int8)
        elif array.ndim > 1:
            array = array.astype(np.float16)
        arrays[name] = array
    with whole_or_nothing(path, overwrite=True) as draft:
        save_file(arrays, draft, {**header, "kind": kind, "format": FORMAT})
        draft.chmod(0o644)


def load_network(network: "nn.Module", path: Path) -> None:
    import torch

    arrays = load_file(path)
    state = {
        name: torch.from_numpy(array * arrays[name + SCALE] if name + SCALE in arrays else array)
        for name, array in arrays.items()
        if not name.endswith(SCALE)
    }
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(f"{path} does not fit the network: {str(error)[:200]}") from error
