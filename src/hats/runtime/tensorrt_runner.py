"""Runs a TensorRT engine. Copies in, inference and copies out are one CUDA graph between pinned buffers."""

import re
from pathlib import Path

import numpy as np
import tensorrt
import torch
from numpy.typing import NDArray

from hats.runtime.engine import EngineError, build_engine, gpu_model
from hats.runtime.graph import Graph, Runner, cached
from hats.runtime.staged import StagedRunner


class TensorRtRunner:
    def __init__(self, plan: Path) -> None:
        self._runtime = tensorrt.Runtime(tensorrt.Logger(tensorrt.Logger.ERROR))
        self._engine = self._runtime.deserialize_cuda_engine(plan.read_bytes())
        if self._engine is None:
            raise EngineError(f"{plan} cannot be loaded; delete it to have it built again")
        self._context, self._stream = self._engine.create_execution_context(), torch.cuda.Stream()
        self._inputs: list[tuple[torch.Tensor, torch.Tensor]] = []
        self._outputs: list[tuple[torch.Tensor, torch.Tensor]] = []
        for name in sorted(map(self._engine.get_tensor_name, range(self._engine.num_io_tensors))):
            shape, kind = (
                tuple(self._engine.get_tensor_shape(name)),
                tensorrt.nptype(self._engine.get_tensor_dtype(name)),
            )
            host = torch.from_numpy(np.zeros(shape, kind)).pin_memory()
            device = host.cuda()
            self._context.set_tensor_address(name, device.data_ptr())
            is_input = self._engine.get_tensor_mode(name) == tensorrt.TensorIOMode.INPUT
            (self._inputs if is_input else self._outputs).append((host, device))
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            self._enqueue()  # TensorRT finishes its set-up on the first run, which a capture must not hold
        self._stream.synchronize()
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
            self._enqueue()
        self.description = f"TensorRT {tensorrt.__version__}"

    def _enqueue(self) -> None:
        for host, device in self._inputs:
            device.copy_(host, non_blocking=True)
        if not self._context.execute_async_v3(self._stream.cuda_stream):
            raise EngineError("TensorRT refused to run the engine")
        for host, device in self._outputs:
            host.copy_(device, non_blocking=True)

    def __call__(self, *inputs: NDArray) -> list[NDArray]:
        for (host, _), array in zip(self._inputs, inputs, strict=True):
            np.copyto(host.numpy(), array)
        with torch.cuda.stream(self._stream):
            self._graph.replay()
        self._stream.synchronize()
        return [host.numpy() for host, _ in self._outputs]


def tensorrt_runner(graph: Graph, cache: Path, meanwhile: Runner) -> StagedRunner:
    """An engine is good for one set of weights, one kind of GPU and one version of TensorRT."""
    device = re.sub(r"\W+", "_", f"{torch.cuda.get_device_name()} {torch.cuda.get_device_capability()}").strip("_")
    plan = cache / f"{graph.name}-{graph.digest}-{device}-{tensorrt.__version__}.engine"

    def build() -> None:
        cached(plan, lambda draft: draft.write_bytes(build_engine(gpu_model(graph), tensorrt)))

    return StagedRunner(graph, meanwhile, build, lambda: TensorRtRunner(plan))
