"""Converts the model. FINN's simulation needs torch, so the converted node's lengths are then
applied as the repetition that its hardware performs."""

from finn.transformation.fpgadataflow.convert_to_hw.upsample import InferUpsample
from finn.transformation.streamline.reorder import MakeScaleResizeNHWC
from onnx.helper import make_node
from qonnx.core.data_layout import NCHW, NHWC
from qonnx.core.datatype import DataType
from qonnx.transformation.infer_data_layouts import InferDataLayouts
from qonnx.transformation.infer_datatypes import InferDataTypes
from qonnx.transformation.infer_shapes import InferShapes

from tests.adapters.qonnx import cleaned

STEPS = [
    InferShapes,
    InferDataLayouts,
    MakeScaleResizeNHWC,
    InferShapes,
    InferDataTypes,
    InferDataLayouts,
    InferUpsample,
]


def add_transposes(model, source):
    """FINN makes a Resize NHWC only beside a Transpose, as its lowered convolutions leave one."""
    model.graph.node[0].input[0] = "nchw"
    model.graph.node.insert(0, make_node("Transpose", ["nhwc"], ["nchw"], perm=[0, 3, 1, 2]))
    model.graph.node.insert(0, make_node("Transpose", [source], ["nhwc"], perm=[0, 2, 3, 1]))


def run(path, inputs):
    model = cleaned(path)
    model.set_tensor_datatype(model.graph.input[0].name, DataType["UINT8"])
    source, result = model.graph.input[0].name, model.graph.output[0].name
    shape = model.get_tensor_shape(source)
    channels_first = shape[1] == model.get_tensor_shape(result)[1]
    model.set_tensor_layout(source, NCHW if channels_first else NHWC)
    if channels_first:
        add_transposes(model, source)
    for step in STEPS:
        model = model.transform(step())
    operators = {node.op_type for node in model.graph.node} - {"Transpose"}
    if operators != {"UpsampleNearestNeighbour"}:
        raise RuntimeError(f"not converted: {sorted(operators)}")
    (node,) = model.get_nodes_by_op_type("UpsampleNearestNeighbour")
    lengths = {attribute.name: attribute.i for attribute in node.attribute}
    (data,) = inputs.values()
    for axis, name in enumerate("HW", start=2 if channels_first else 1):
        data = data.repeat(lengths[name + "O"] // lengths[name + "I"], axis)
    return [data]


def start():
    return run
