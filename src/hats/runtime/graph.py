"""A network as the back ends see it, and its ONNX form, which is made once and cached."""

import hashlib
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.scene.output import whole_or_nothing

if TYPE_CHECKING:
    from torch import nn

OPSET = 18  # TensorRT has computed GridSample wrongly from opset 20
_SOURCES = ("depth/*.py", "hazard/*.py", "panoptic/*.py", "runtime/*.py", "sight/*.py", "scene/classes.py")


class Runner(Protocol):
    """Runs one network. Shapes are fixed, and arrays go in and out in the order of `forward`.

    The next call may overwrite the outputs.
    """

    @property
    def description(self) -> str: ...

    def __call__(self, *inputs: NDArray) -> list[NDArray]: ...


@dataclass(frozen=True)
class Graph:
    """`build` is called only where needed, so that a warm start on the CPU never imports torch."""

    name: str
    digest: str  # changes whenever the weights or the network's code do
    build: Callable[[], "nn.Module"]
    sample: Callable[[], tuple[NDArray, ...]]  # plausible inputs, to trace the network and to check an engine
    int8: bool = False  # whether its matrix products bear 8 bits on the CPU
    fp16: bool = False  # whether it bears 16 bits on a GPU
    not_int8: tuple[str, ...] = ()  # ONNX nodes that lose too much in 8 bits


def sample_picture(width: int, height: int) -> NDArray[np.uint8]:
    """(1, height, width, 3) bytes with structure at every scale, as a photograph has."""
    random = np.random.default_rng(0)
    layers = [random.uniform(0, 255, (rows, 2 * rows, 3)) for rows in (3, 8, 24, 96)]
    return np.mean([cv2.resize(layer, (width, height)) for layer in layers], axis=0).astype(np.uint8)[None]


def digest_of(*weights: Path) -> str:
    """Of these files, and of all code that a graph is made from: the networks share layers and tables."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    for file in (*weights, *sorted(file for pattern in _SOURCES for file in package.glob(pattern))):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def tensor_names(kind: str, count: int) -> list[str]:
    """Sorted, they are in the order of `forward`, which a TensorRT engine does not keep."""
    return [f"{kind}_{number:02}" for number in range(count)]


def export(graph: Graph) -> bytes:
    import torch

    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # about shapes becoming constants, which is the intent
        network, sample = graph.build().eval(), tuple(torch.from_numpy(array) for array in graph.sample())
        inputs, outputs = tensor_names("input", len(sample)), tensor_names("output", len(network(*sample)))
        options: dict[str, Any] = {"input_names": inputs, "output_names": outputs, "opset_version": OPSET}
        torch.onnx.export(network, sample, buffer, dynamo=False, **options)  # type: ignore[arg-type]
    return _without_doubles(buffer.getvalue())


def _without_doubles(exported: bytes) -> bytes:
    """Tracing turns some of Python's numbers into 64-bit floats, which neither TensorRT nor GridSample takes."""
    import onnx
    from onnx import numpy_helper

    model = onnx.load_from_string(exported)
    tensors = list(model.graph.initializer)
    for attribute in (attribute for node in model.graph.node for attribute in node.attribute):
        tensors.append(attribute.t)
        if attribute.name == "to" and attribute.i == onnx.TensorProto.DOUBLE:
            attribute.i = onnx.TensorProto.FLOAT
    for tensor in tensors:
        if tensor.data_type == onnx.TensorProto.DOUBLE:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float32), tensor.name))
    return model.SerializeToString()


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """`path`, written by `make` unless it is there. Two processes may race for it."""
    if not path.exists():
        with whole_or_nothing(path, overwrite=True) as draft:
            make(draft)
    return path
