"""Builds a TensorRT engine from a network's ONNX form, for TensorRT 10.3 to 11. Building needs no torch on CUDA."""

from types import ModuleType

import numpy as np
import onnx
from onnx import helper, numpy_helper

from hats.runtime.graph import Graph, export

_IN_FP16 = {"Conv", "MatMul", "Gemm", "Relu", "Softmax"}
"""Nearly all of the work. Sums, norms and sampling positions need the range or the precision of FP32."""


class EngineError(Exception):
    """An engine could not be built, loaded or trusted."""


def gpu_model(graph: Graph) -> bytes:
    """TensorRT 11 takes its precision from the ONNX graph alone, so the graph is made FP16 for every version."""
    exported = export(graph)
    if not graph.fp16:
        return exported
    model = onnx.load_from_string(exported)
    _halve(model.graph)
    return model.SerializeToString()


def _halve(graph: onnx.GraphProto) -> None:
    """Casts around the `_IN_FP16` nodes alone. ONNX Runtime's converter also rounds what passes between the others."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes, halved = [], set()
    for node in graph.node:
        if node.op_type not in _IN_FP16:
            nodes.append(node)
            continue
        for name in dict.fromkeys(name for name in node.input if name not in halved):
            if name in weights:
                values = numpy_helper.to_array(weights[name]).astype(np.float16)
                weights[f"{name}.half"] = numpy_helper.from_array(values, f"{name}.half")
            else:
                nodes.append(helper.make_node("Cast", [name], [f"{name}.half"], to=onnx.TensorProto.FLOAT16))
        (result,) = node.output
        halved |= {*node.input, result}
        node.input[:], node.output[:] = [f"{name}.half" for name in node.input], [f"{result}.half"]
        nodes += [node, helper.make_node("Cast", node.output, [result], to=onnx.TensorProto.FLOAT)]
    read = {name for node in nodes for name in node.input} | {output.name for output in graph.output}
    nodes = [node for node in nodes if read.intersection(node.output)]
    kept = [tensor for name, tensor in weights.items() if name in read]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))


def build_engine(model: bytes, tensorrt: ModuleType) -> bytes:
    logger = tensorrt.Logger(tensorrt.Logger.ERROR)
    builder = tensorrt.Builder(logger)
    typed = getattr(tensorrt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED", None)  # from 11 on, every network is
    network = builder.create_network(0 if typed is None else 1 << int(typed))
    parser = tensorrt.OnnxParser(network, logger)
    if not parser.parse(model):
        raise EngineError(f"TensorRT cannot read the network: {parser.get_error(0)}")
    plan = builder.build_serialized_network(network, builder.create_builder_config())
    if plan is None:
        raise EngineError("TensorRT could not build an engine")
    return bytes(plan)
