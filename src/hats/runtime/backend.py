"""Chooses where a network runs."""

import ctypes.util
import importlib.util
import os
from dataclasses import dataclass
from pathlib import Path

from hats.runtime.graph import Graph, Runner
from hats.scene.errors import InputError
from hats.scene.settings import Settings, setting

BACKENDS = ("auto", "tensorrt", "cuda", "cpu")


@dataclass(frozen=True)
class RuntimeSettings(Settings):
    backend: str = setting("auto", "Where the network runs; auto takes the first that is there", choices=BACKENDS)
    threads: int = setting(0, "CPU threads for the network; 0 is one a core, up to four", within=(0, 256))
    cache: str = setting("", "Folder for ONNX models and TensorRT engines; empty is hats in the user's cache folder")

    @property
    def cache_folder(self) -> Path:
        return Path(self.cache or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "hats").expanduser()


def has_cuda() -> bool:
    if ctypes.util.find_library("cuda") is None:  # spares a machine without a driver the import of torch
        return False
    import torch

    return torch.cuda.is_available()


def chosen_backend(wish: str) -> str:
    if wish == "cpu" or not has_cuda():
        if wish in ("tensorrt", "cuda"):
            raise InputError(f"backend {wish} needs an NVIDIA GPU and a torch built for CUDA; use backend auto or cpu")
        return "cpu"
    has_tensorrt = importlib.util.find_spec("tensorrt") is not None
    if wish == "tensorrt" and not has_tensorrt:
        raise InputError("backend tensorrt needs TensorRT's Python package; use backend auto or cuda")
    return "tensorrt" if has_tensorrt and wish != "cuda" else "cuda"


def load_runner(graph: Graph, settings: RuntimeSettings) -> Runner:
    backend = chosen_backend(settings.backend)
    if backend == "cpu":
        from hats.runtime.cpu import CpuRunner

        return CpuRunner(graph, settings.cache_folder, settings.threads or min(len(os.sched_getaffinity(0)), 4))
    from hats.runtime.eager import TorchRunner

    on_torch = TorchRunner(graph, "cuda")
    if backend == "cuda":
        return on_torch
    from hats.runtime.tensorrt_runner import tensorrt_runner

    return tensorrt_runner(graph, settings.cache_folder, on_torch)
