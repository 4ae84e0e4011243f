import threading

import numpy as np
import onnxruntime
import pytest
import torch

from hats.hazard.analyser import HazardSettings, hazard_graph
from hats.panoptic.builtin import builtin_graph
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.eager import TorchRunner
from hats.runtime.engine import EngineError, build_engine, gpu_model
from hats.runtime.graph import Graph
from hats.runtime.staged import TOLERANCE, StagedRunner, disagreement, settle
from hats.scene.errors import InputError
from hats.sight.reader import sight_graph
from hats.weights import SHIPPED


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
    assert disagreement(expected, actual) < (0.15 if graph.int8 else 0.002)


def test_the_graph_for_the_gpu_agrees_with_torch_and_tensorrt_builds_it(graph):
    model, sample = gpu_model(graph), graph.sample()
    session = onnxruntime.InferenceSession(model)
    actual = session.run(None, {entry.name: array for entry, array in zip(session.get_inputs(), sample, strict=True)})
    assert disagreement(TorchRunner(graph, "cpu")(*sample), actual) < TOLERANCE
    tensorrt = pytest.importorskip("tensorrt_rtx", reason="needs tensorrt-rtx, which builds engines with no GPU")
    assert len(build_engine(model, tensorrt)) > 100_000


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


def test_torch_answers_while_the_engine_builds_and_the_engine_afterwards():
    built = threading.Event()
    runner = StagedRunner(RAMP, Scaling("torch", 2), built.wait, lambda: Scaling("engine", 2.001))
    assert runner(1.0) == [2] and runner.description == "torch, because the TensorRT engine is being built"
    built.set()
    assert settle(runner) == ""
    assert runner(1.0) == [2.001] and runner.description == "engine"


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
