import threading
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from hats.hazard.analyser import HazardSettings, hazard_graph
from hats.panoptic.builtin import builtin_graph
from hats.panoptic.layout import Cells
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.eager import TorchRunner
from hats.runtime.engine import EngineError, build_engine, gpu_model
from hats.runtime.graph import Graph
from hats.runtime.staged import TOLERANCE, StagedRunner, disagreement, settle
from hats.scene.errors import InputError
from hats.sight.reader import sight_graph
from hats.weights import SHIPPED

FLOAT16 = onnx.TensorProto.FLOAT16


@pytest.fixture(params=["segmenter", "sight", "hazard", "mask2former"])
def graph(request):
    if request.param == "mask2former":
        folder = request.getfixturevalue("mask2former_folder")
        from hats.panoptic.mask2former import load_pretrained, mask2former_graph

        return mask2former_graph(load_pretrained(str(folder)))
    if request.param == "hazard":
        return hazard_graph(HazardSettings().weights)
    if request.param == "sight":
        return sight_graph(SHIPPED / "sight.safetensors")
    return builtin_graph(SHIPPED / "segmenter.safetensors")


def test_the_cpu_back_end_agrees_with_torch(graph):
    expected = TorchRunner(graph, "cpu")(*graph.sample())
    actual = load_runner(graph, RuntimeSettings(backend="cpu"))(*graph.sample())
    if graph.int8:  # on the sample the chances hardly vary, so an error that is relative to their spread says little
        expected, actual = ([cells.classes, cells.boxes] for cells in (Cells(*expected), Cells(*actual)))
    assert disagreement(expected, actual) < (0.05 if graph.int8 else 0.002)


def test_the_segmenters_raw_output_bears_8_bits():
    decoded = builtin_graph(SHIPPED / "segmenter.safetensors")
    graph = replace(decoded, name="undecoded", build=lambda: decoded.build()[:1])
    actual = load_runner(graph, RuntimeSettings(backend="cpu"))(*graph.sample())
    assert disagreement(TorchRunner(graph, "cpu")(*graph.sample()), actual) < 0.15


def test_the_graph_for_the_gpu_agrees_with_torch_and_tensorrt_builds_it(graph):
    model, sample = gpu_model(graph), graph.sample()
    session = onnxruntime.InferenceSession(model)
    actual = session.run(None, {entry.name: array for entry, array in zip(session.get_inputs(), sample, strict=True)})
    assert disagreement(TorchRunner(graph, "cpu")(*sample), actual) < TOLERANCE
    tensorrt = pytest.importorskip("tensorrt_rtx", reason="needs tensorrt-rtx, which builds engines with no GPU")
    assert len(build_engine(model, tensorrt)) > 100_000


def test_the_graph_for_the_gpu_keeps_to_what_tensorrt_10_reads_and_rounds_only_what_it_should(graph):
    model = onnx.load_from_string(gpu_model(graph)).graph
    makers = {name: node for node in model.node for name in node.output}
    axes_at = {"Slice": 3, "Pad": 3, "Squeeze": 1, "Unsqueeze": 1, "ReduceMean": 1, "ReduceSum": 1, "ReduceMax": 1}
    of_bytes = {entry.name for entry in model.input if entry.type.tensor_type.elem_type == onnx.TensorProto.UINT8}
    rounded = {node.output[0] for node in model.node if node.op_type == "Cast" and node.attribute[0].i == FLOAT16}
    assert bool(rounded) == graph.fp16
    assert {node.name for node in model.node}.issuperset(graph.not_int8)
    for node in model.node:
        for axes in node.input[axes_at.get(node.op_type, len(node.input)) :][:1]:
            assert axes not in makers or makers[axes].op_type == "Constant", node.name
        assert node.op_type == "Cast" or not of_bytes.intersection(node.input), node.name
        assert node.op_type in ("Conv", "MatMul", "Gemm", "Relu", "Softmax") or not rounded.intersection(node.input)


def test_no_network_holds_a_tensor_that_would_stay_behind_on_the_cpu(graph):
    with torch.inference_mode():
        outputs = graph.build().eval().to("meta")(*(torch.tensor(array, device="meta") for array in graph.sample()))
    assert all(output.is_meta for output in outputs)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
def test_the_engine_is_trusted_on_a_gpu(graph, tmp_path):
    pytest.importorskip("tensorrt")
    runner = load_runner(graph, RuntimeSettings(backend="tensorrt", cache=str(tmp_path)))
    assert settle(runner) == ""
    assert disagreement(TorchRunner(graph, "cpu")(*graph.sample()), runner(*graph.sample())) < TOLERANCE


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_asking_for_a_gpu_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="needs an NVIDIA GPU"):
        load_runner(hazard_graph(HazardSettings().weights), RuntimeSettings(backend="tensorrt"))


class Scaling:
    def __init__(self, description, factor):
        self.description, self.factor = description, factor

    def __call__(self, values):
        return [values * self.factor]


RAMP = Graph("ramp", "0", None, lambda: (np.arange(9.0),))
ENGINE = Scaling("engine", 2.001)


def test_torch_answers_while_the_engine_builds_and_the_engine_afterwards():
    built = threading.Event()
    runner = StagedRunner(RAMP, Scaling("torch", 2), built.wait, lambda: ENGINE)
    assert runner(1.0) == [2] and runner.description == "torch, because the TensorRT engine is being built"
    built.set()
    assert settle(runner) == ""
    assert runner(1.0) == [2.001] and runner.description == "engine"


def test_engines_build_one_at_a_time_and_none_is_loaded_meanwhile():
    begun, may_end = ([threading.Event(), threading.Event()] for _ in range(2))
    first, second = (
        StagedRunner(RAMP, Scaling("torch", 2), lambda n=n: begun[n].set() or may_end[n].wait(), lambda: ENGINE)
        for n in range(2)
    )
    try:
        assert begun[0].wait(60) and not begun[1].wait(0.05)
        may_end[0].set()
        assert begun[1].wait(60) and first(1.0) == [2]
    finally:
        for event in may_end:
            event.set()
    assert settle(second) == "" and first(1.0) == [2.001]


def fail():
    raise EngineError("out of memory")


@pytest.mark.parametrize(
    ("build", "load", "reason"),
    [
        (fail, None, "failed: out of memory"),
        (list, fail, "failed: out of memory"),
        (list, lambda: Scaling("engine", 2.2), "differs"),
        (list, lambda: Scaling("engine", np.nan), "differs"),
    ],
)
def test_a_failed_or_wrong_engine_is_never_used_and_says_so(build, load, reason):
    runner = StagedRunner(RAMP, Scaling("torch", 2), build, load)
    assert reason in settle(runner)
    assert runner(1.0) == [2] and runner.description.startswith("torch, because")
