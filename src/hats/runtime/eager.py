"""The network as torch runs it: the reference for the other back ends, and the GPU path until an engine is trusted."""

import torch
from numpy.typing import NDArray

from hats.runtime.graph import Graph


class TorchRunner:
    def __init__(self, graph: Graph, device: str) -> None:
        self._device = torch.device(device)
        self._network = graph.build().eval().to(self._device)
        self._fp16 = graph.fp16 and device == "cuda"
        self.description = f"torch on {'CUDA' if device == 'cuda' else 'the CPU'}, {'fp16' if self._fp16 else 'fp32'}"

    def __call__(self, *inputs: NDArray) -> list[NDArray]:
        with torch.inference_mode(), torch.autocast(self._device.type, enabled=self._fp16):
            outputs = self._network(*(torch.tensor(array, device=self._device) for array in inputs))
        return [(output.float() if output.is_floating_point() else output).cpu().numpy() for output in outputs]
