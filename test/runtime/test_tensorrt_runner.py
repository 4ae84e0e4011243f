"""The runner's own logic, with no GPU: TensorRT-RTX builds each engine, and ONNX Runtime stands in for running it."""

import ctypes
import importlib
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import numpy as np
import onnxruntime
import pytest
import torch
from streets import camera, street

from hats.hazard.analyser import HazardAnalyser, HazardSettings
from hats.panoptic.ground_truth import from_instance_ids
from hats.runtime.eager import TorchRunner
from hats.runtime.engine import build_engine
from hats.runtime.staged import settle

tensorrt = pytest.importorskip("tensorrt_rtx", reason="needs tensorrt-rtx, which builds engines with no GPU")
KINDS = {
    "tensor(float)": tensorrt.float32,
    "tensor(int32)": tensorrt.int32,
    "tensor(uint8)": tensorrt.uint8,
}


def engine_of(model):
    """It has only the real classes' methods, and lists its tensors backwards, as an engine may."""
    session, buffers = onnxruntime.InferenceSession(model), {}
    inputs = [entry.name for entry in session.get_inputs()]
    tensors = {entry.name: entry for entry in session.get_inputs() + session.get_outputs()}
    engine, context = mock.Mock(tensorrt.ICudaEngine), mock.Mock(tensorrt.IExecutionContext)

    def bind(name, address):
        layout = np.empty(tensors[name].shape, tensorrt.nptype(KINDS[tensors[name].type]))
        memory = (ctypes.c_byte * layout.nbytes).from_address(address)
        buffers[name] = np.frombuffer(memory, layout.dtype).reshape(layout.shape)

    def execute(stream):
        outputs = [name for name in tensors if name not in inputs]
        for name, values in zip(outputs, session.run(outputs, {name: buffers[name] for name in inputs}), strict=True):
            buffers[name][:] = values
        return True

    modes = tensorrt.TensorIOMode
    context.set_tensor_address.side_effect, context.execute_async_v3.side_effect = bind, execute
    engine.num_io_tensors, engine.create_execution_context.return_value = len(tensors), context
    engine.get_tensor_name.side_effect = lambda number: list(tensors)[-1 - number]
    engine.get_tensor_shape.side_effect = lambda name: tensorrt.Dims(tensors[name].shape)
    engine.get_tensor_dtype.side_effect = lambda name: KINDS[tensors[name].type]
    engine.get_tensor_mode.side_effect = lambda name: modes.INPUT if name in inputs else modes.OUTPUT
    return engine


@pytest.fixture
def built(monkeypatch):
    """Puts the analyser's networks on the stand-ins, and lists the engines that are built."""
    monkeypatch.setitem(sys.modules, "tensorrt", tensorrt)
    module, models = importlib.import_module("hats.runtime.tensorrt_runner"), {}
    del sys.modules[module.__name__]

    def build(model, library):
        models[plan := build_engine(model, library)] = model
        return plan

    class Runner(module.TensorRtRunner):
        def __init__(self, plan):
            super().__init__(plan)
            self._graph.replay = self._enqueue

    def load_runner(graph, settings):
        return module.tensorrt_runner(graph, settings.cache_folder, TorchRunner(graph, "cpu"))

    cuda = mock.Mock(torch.cuda, stream=nullcontext, graph=lambda *_, **__: nullcontext(), CUDAGraph=SimpleNamespace)
    cuda.get_device_name.return_value, cuda.get_device_capability.return_value = "Orin", (8, 7)
    runtime = mock.Mock(tensorrt.Runtime, deserialize_cuda_engine=lambda plan: engine_of(models[plan]))
    monkeypatch.setattr(module, "torch", SimpleNamespace(cuda=cuda, from_numpy=torch.from_numpy))
    monkeypatch.setattr(module, "build_engine", build)
    monkeypatch.setattr(module, "TensorRtRunner", Runner)
    monkeypatch.setattr(tensorrt, "Runtime", lambda _: runtime)
    for method in ("pin_memory", "cuda"):
        monkeypatch.setattr(torch.Tensor, method, torch.Tensor.clone)
    for user in ("hats.hazard.analyser", "hats.sight.reader"):
        monkeypatch.setattr(f"{user}.load_runner", load_runner)
    return models


def test_a_nodes_two_engines_are_built_once_and_give_torchs_scene_graph(built, tmp_path):
    frame = from_instance_ids(*street(camera(), [("car", 12, 0), ("person", 8, -2.5)]))
    settings = HazardSettings(cache=str(tmp_path))
    analyser = HazardAnalyser(settings)
    on_torch = analyser.analyse(frame).entities
    for each in (analyser, HazardAnalyser(settings)):
        assert [settle(runner) for runner in each.runners] == ["", ""]
        on_engine = each.analyse(frame).entities
        assert each.backend.startswith("TensorRT")
        assert [entity.severity for entity in on_engine] == [entity.severity for entity in on_torch]
        assert [entity.priority for entity in on_engine] == pytest.approx([e.priority for e in on_torch], abs=1e-3)
    assert len(built) == len(list(tmp_path.glob("*-Orin_8_7-*.engine"))) == 2
    assert any(entity.relevant for entity in on_engine)
