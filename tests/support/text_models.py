"""Small models, written as ONNX text."""

import numpy as np
import onnx


def model_text(inputs, body, constants="", output="float[?,?,?,?]", opset=19):
    return f"""<ir_version: 9, opset_import: ["": {opset}, "custom": 1]>
        g ({inputs}) => ({output} y) {f"<{constants}>" if constants else ""} {{ {body} }}"""


def image(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def operators_of(path):
    return {node.op_type for node in onnx.load(path).graph.node}


def dimensions_of(value):
    return [axis.dim_param or axis.dim_value or "?" for axis in value.type.tensor_type.shape.dim]
