"""What users do to a model after this tool, each with its default settings."""

import contextlib
import io
import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
import onnxruntime
import onnxslim
from onnx import TensorProto, helper, numpy_helper
from onnxconverter_common import float16 as common
from onnxruntime.quantization import CalibrationDataReader, quantize_static
from onnxruntime.transformers import float16 as transformers
from onnxruntime.transformers.onnx_model import OnnxModel


class Samples(CalibrationDataReader):
    def __init__(self, inputs):
        self.left = [inputs]

    def get_next(self):
        return self.left.pop() if self.left else None


def quantized(model, inputs):
    """By ONNX Runtime's quantizer, calibrated on these inputs."""
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, source := Path(scratch, "float.onnx"))
        quantize_static(source, result := Path(scratch, "quantized.onnx"), Samples(inputs))
        return onnx.load(result)


def float16_by_onnxruntime(model, _inputs):
    converted = OnnxModel(transformers.convert_float_to_float16(model, keep_io_types=True))
    converted.topological_sort()
    return converted.model


def float16_by_onnxconverter(model, _inputs):
    return common.convert_float_to_float16(model, keep_io_types=True)


def slimmed(model, _inputs):
    return onnxslim.slim(model)


def rounded_to_bfloat16(model, _inputs):
    """Simulates a backend that computes in bfloat16, as OpenVINO does on a processor that has that
    type: every float32 that a node computes at run time is rounded."""
    model = onnx.inliner.inline_local_functions(model)
    # Veltkamp's splitting keeps the first 8 of a float32's 24 bits, in any opset.
    model.graph.initializer.append(numpy_helper.from_array(np.float32(2**16 + 1), "splitter"))

    def round_in(graph, constants):
        constants = constants | {tensor.name for tensor in graph.initializer}
        types = {
            each.name: each.type.tensor_type.elem_type
            for each in [*graph.value_info, *graph.output]
        }
        nodes = []
        for node in graph.node:
            nodes.append(node)
            bodies = [each.g for each in node.attribute if each.HasField("g")]
            for body in bodies:
                round_in(body, constants)
            if not bodies and set(node.input) <= constants | {""}:
                constants |= set(node.output)
                continue
            for index, name in enumerate(node.output):
                if types.get(name) == TensorProto.FLOAT:
                    node.output[index] = wide = name + "/float32"
                    nodes += [
                        helper.make_node("Mul", [wide, "splitter"], [name + "/split"]),
                        helper.make_node("Sub", [name + "/split", wide], [name + "/rest"]),
                        helper.make_node("Sub", [name + "/split", name + "/rest"], [name]),
                    ]
        graph.ClearField("node")
        graph.node.extend(nodes)

    model = onnx.shape_inference.infer_shapes(model)
    round_in(model.graph, set())
    return model


# Those after which a model computes with fewer digits.
LOWERING = {
    "quantizer": quantized,
    "float16 (onnxruntime)": float16_by_onnxruntime,
    "float16 (onnxconverter-common)": float16_by_onnxconverter,
    "bfloat16 (simulated)": rounded_to_bfloat16,
}


def apply(tool, source, result, inputs):
    """Writes the tool's model to `result`. Raises what the tool raises."""
    logging.disable(logging.WARNING)
    onnxruntime.set_default_logger_severity(4)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            onnx.save(tool(onnx.load(source), inputs), result)
    finally:
        logging.disable(logging.NOTSET)
    return result


def error_of(actual, expected):
    """The largest difference in any output, as a share of that output's range."""

    def share(got, wanted):
        if got.shape != wanted.shape or not np.isfinite(got).all():
            return np.inf
        span = max(float(np.ptp(wanted)), float(np.abs(wanted).max()), 1e-3)
        return float(np.abs(got.astype(np.float64) - wanted).max()) / span

    return max(map(share, actual, expected))


def is_about_as_good(error, error_of_original):
    return error <= 2 * error_of_original + 0.01
