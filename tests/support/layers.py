"""Models that are one chain of layers, each named by its operator and its place."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

CHANNELS = 4


def layers(*operators, shape=(1, CHANNELS, 8, 10), outputs=()):
    """Conv has trained-looking weights, Resize doubles linearly, and Add adds the tensor before the
    last. `outputs` are the places of further layers whose outputs the model returns."""
    random = np.random.default_rng(1)
    nodes, stored, names = [], [], ["x"]
    for place, operator in enumerate(operators):
        inputs, attributes = [names[-1]], {}
        if operator == "Conv":
            weights = random.normal(0, 0.2, [CHANNELS, CHANNELS, 3, 3]).astype(np.float32)
            stored.append(numpy_helper.from_array(weights, f"w{place}"))
            inputs, attributes = [*inputs, f"w{place}"], {"pads": [1] * 4, "kernel_shape": [3, 3]}
        if operator == "Resize":
            stored.append(numpy_helper.from_array(np.float32([1, 1, 2, 2]), f"s{place}"))
            inputs, attributes = [*inputs, "", f"s{place}"], {"mode": "linear"}
        if operator == "Add":
            inputs.append(names[-2])
        names.append(f"t{place}")
        nodes.append(
            helper.make_node(
                operator, inputs, names[-1:], f"{operator.lower()}{place}", **attributes
            )
        )
    returned = [names[-1], *(f"t{place}" for place in outputs)]
    graph = helper.make_graph(
        nodes,
        "layers",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(each, onnx.TensorProto.FLOAT, None) for each in returned],
        stored,
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return onnx.shape_inference.infer_shapes(model)
