"""Builds a TensorRT engine from a network's ONNX form, for TensorRT 10.3 to 11. Building needs no torch on CUDA."""

from types import ModuleType

import onnx
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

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
    source = onnx.load_from_string(exported)
    blocked = list({node.op_type for node in source.graph.node} - _IN_FP16)
    model = OnnxModel(convert_float_to_float16(source, keep_io_types=True, op_block_list=blocked))
    model.topological_sort()  # the conversion appends its casts
    return model.model.SerializeToString()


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
