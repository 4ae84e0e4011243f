"""ONNX Runtime on the CPU. Its 8-bit kernels are chosen for the processor at hand, x86 or Arm."""

import logging
from pathlib import Path

import onnxruntime
from numpy.typing import NDArray

from hats.runtime.graph import Graph, cached, export


def _write_model(graph: Graph, path: Path) -> None:
    path.write_bytes(export(graph))
    if graph.int8:
        from onnxruntime.quantization import quantize_dynamic

        logging.disable(logging.WARNING)  # its advice is meant for whoever designs the network
        # Weights of seven bits cannot overflow on processors without VNNI, so the answer is the same everywhere.
        quantize_dynamic(
            path,
            path,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            nodes_to_exclude=graph.not_int8,
        )
        logging.disable(logging.NOTSET)


class CpuRunner:
    def __init__(self, graph: Graph, cache: Path, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads leave the cores to others
        model = cached(cache / f"{graph.name}-{graph.digest}.onnx", lambda draft: _write_model(graph, draft))
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._names = [entry.name for entry in self._session.get_inputs()]
        self.description = f"ONNX Runtime on the CPU, {'int8' if graph.int8 else 'fp32'}, {threads} threads"

    def __call__(self, *inputs: NDArray) -> list[NDArray]:
        return self._session.run(None, dict(zip(self._names, inputs, strict=True)))
