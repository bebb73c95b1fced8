"""Converts the model, and runs FINN's own model of the hardware that it would build."""

from finn.transformation.fpgadataflow.convert_to_hw.upsample import InferUpsample
from finn.transformation.streamline.reorder import MakeScaleResizeNHWC
from qonnx.core.data_layout import NCHW, NHWC
from qonnx.core.datatype import DataType
from qonnx.transformation.infer_data_layouts import InferDataLayouts
from qonnx.transformation.infer_datatypes import InferDataTypes
from qonnx.transformation.infer_shapes import InferShapes

from tests.adapters.qonnx import cleaned, execute

STEPS = [
    InferDataLayouts,
    MakeScaleResizeNHWC,
    InferShapes,
    InferDataTypes,
    InferDataLayouts,
    InferUpsample,
]


def run(path, inputs):
    model = cleaned(path)
    model.set_tensor_datatype(model.graph.input[0].name, DataType["UINT8"])
    ends = [
        model.get_tensor_shape(value.name)
        for value in (model.graph.input[0], model.graph.output[0])
    ]
    model.set_tensor_layout(model.graph.input[0].name, NCHW if ends[0][1] == ends[1][1] else NHWC)
    for step in STEPS:
        model = model.transform(step())
    operators = {node.op_type for node in model.graph.node} - {"Transpose"}
    if operators != {"UpsampleNearestNeighbour"}:
        raise RuntimeError(f"not converted: {sorted(operators)}")
    return execute(model, inputs)


def start():
    return run
