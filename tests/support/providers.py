"""Which nodes stay on the providers that cannot run here: from their source, not run.

This reads the written ONNX nodes, and shares nothing with lib/target, which judges plans."""

from dataclasses import dataclass

import onnx
from onnx import TensorProto, helper, numpy_helper

FLOATS = {TensorProto.FLOAT, TensorProto.FLOAT16}
BYTES = {TensorProto.INT8, TensorProto.UINT8}


@dataclass
class Written:
    """A node, with what a provider looks at. A dynamic length is None."""

    op: str
    opset: int
    attributes: dict
    types: list
    shapes: list
    constants: list
    # The operator that makes its first input, or "" for an input of the model.
    source: str

    @property
    def type(self):
        return self.types[0]

    @property
    def rank(self):
        return len(self.shapes[0])

    @property
    def is_static(self):
        return None not in self.shapes[0]

    @property
    def has_constant_operands(self):
        operands = zip(self.types[1:-1], self.constants[1:], strict=True)
        return all(value is not None for present, value in operands if present)

    @property
    def mode(self):
        return self.attributes.get("mode", "constant" if self.op == "Pad" else "nearest")

    @property
    def coordinates(self):
        return self.attributes.get("coordinate_transformation_mode", "half_pixel")

    @property
    def changed_axes(self):
        pairs = enumerate(zip(self.shapes[0], self.shapes[-1], strict=True))
        return {axis for axis, (before, after) in pairs if before != after}

    def has(self, *names):
        return any(self.attributes.get(name, "stretch") not in (0, "stretch") for name in names)


def nodes_of(model):
    """Each node beside its view. Types and shapes are those of the inputs, then of the output."""
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    known = {name: (tensor.data_type, list(tensor.dims)) for name, tensor in stored.items()}
    for value in [*graph.input, *graph.value_info, *graph.output]:
        tensor = value.type.tensor_type
        known[value.name] = tensor.elem_type, [axis.dim_value or None for axis in tensor.shape.dim]
    # From IR version 4, an initializer that is also an input is only a default.
    for value in graph.input if model.ir_version >= 4 else []:
        stored.pop(value.name, None)
    makers = {name: node.op_type for node in graph.node for name in node.output}
    for node in graph.node:
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        types, shapes = zip(
            *(known.get(name, (0, [])) for name in [*node.input, node.output[0]]), strict=True
        )
        yield (
            node,
            Written(
                node.op_type,
                model.opset_import[0].version,
                {k: v.decode() if isinstance(v, bytes) else v for k, v in attributes.items()},
                list(types),
                list(shapes),
                [
                    numpy_helper.to_array(stored[name]) if name in stored else None
                    for name in node.input
                ],
                makers.get(node.input[0], "") if node.input else "",
            ),
        )


def is_plain_resize(node):
    return (
        node.opset >= 11
        and node.has_constant_operands
        and node.mode != "cubic"
        and not node.has("antialias", "exclude_outside", "keep_aspect_ratio_policy")
    )


def floors_if_nearest(node):
    how = node.coordinates, node.attributes.get("nearest_mode")
    return node.mode != "nearest" or how == ("asymmetric", "floor")


def pads_with_constant(node):
    return node.opset >= 11 and node.mode == "constant" and node.constants[1].min() >= 0


def core_ml(node):
    """What both formats ask."""
    match node.op:
        case "Resize":
            last_two = {node.rank - 2, node.rank - 1}
            return (
                is_plain_resize(node) and floors_if_nearest(node) and node.changed_axes <= last_two
            )
        case "Slice" | "Reshape":
            old_slice = node.op == "Slice" and node.opset < 10
            return node.is_static and node.has_constant_operands and not old_slice
        case "Conv" | "ConvTranspose":
            return node.rank <= 4 and node.has_constant_operands
        case "Gather":
            return len(node.shapes[1]) > 0
        case "DepthToSpace":
            return node.attributes.get("mode", "DCR") == "DCR"
    return node.op in {"Concat", "Transpose", "Pad", "Mul", "Add", "MatMul"}


def neural_network(node):
    if not core_ml(node) or node.type != TensorProto.FLOAT or len(node.shapes[-1]) > 5:
        return False
    match node.op:
        case "Resize":
            pairs = zip(node.shapes[0], node.shapes[-1], strict=True)
            whole = all(after % before == 0 for before, after in pairs if before and after)
            return node.rank == 4 and node.coordinates == "asymmetric" and whole
        case "Concat":
            return (node.rank, node.attributes["axis"]) == (4, 1)
        case "Pad":
            return (
                pads_with_constant(node)
                and len(node.constants) > 2
                and not node.constants[1].reshape(2, -1)[:, :-2].any()
            )
        case "MatMul":
            return node.rank == len(node.shapes[1]) == 2 and node.has_constant_operands
    return node.op != "ConvTranspose"


def ml_program(node, version=5):
    if not core_ml(node) or node.type not in FLOATS or len(node.shapes[-1]) > 5:
        return False
    match node.op:
        case "Resize":
            return node.rank >= 3
        case "ConvTranspose":
            pads = set(node.attributes.get("pads", []))
            return len(pads) == 1 and not {"output_padding", "output_shape"} & set(node.attributes)
        case "DepthToSpace":
            return node.type == TensorProto.FLOAT
        case "Gather" | "Slice":
            return node.type == TensorProto.FLOAT or version >= 6
        case "MatMul":
            return min(node.rank, len(node.shapes[1])) > 1
    return node.op != "Pad"


def nnapi(node):
    has_scale = node.op == "Resize" and node.source.startswith(("QuantizeLinear", "QLinear"))
    types = {TensorProto.FLOAT} | ({TensorProto.UINT8} if has_scale else set())
    if node.type not in types or not node.is_static or max(map(len, node.shapes)) > 4:
        return False
    match node.op:
        case "Resize":
            return (
                is_plain_resize(node)
                and floors_if_nearest(node)
                and node.rank == 4
                and "axes" not in node.attributes
                and node.coordinates in {"asymmetric", "half_pixel", "align_corners"}
                and (node.changed_axes <= {1, 2} or node.changed_axes <= {2, 3})
            )
        case "Slice":
            return node.opset >= 10 and node.has_constant_operands
        case "Gather" | "Reshape":
            return node.has_constant_operands
        case "Pad":
            return pads_with_constant(node)
        case "MatMul":
            return node.rank == len(node.shapes[1]) == 2 and node.has_constant_operands
        case "Conv":
            return node.rank == 4 and node.has_constant_operands
        case "DepthToSpace":
            return node.attributes.get("mode", "DCR") == "DCR"
    return node.op in {"Concat", "Transpose", "Mul", "Add"}


def webnn(node, version=24):
    if not node.is_static or max(map(len, node.shapes)) > 5:
        return False
    if node.op == "Resize":
        axes = node.attributes.get("axes")
        has_two_axes = len(axes) == 2 if axes else node.changed_axes <= {2, 3}
        return (
            is_plain_resize(node)
            and node.rank == 4
            and has_two_axes
            and node.type in FLOATS | BYTES
        )
    if node.type not in FLOATS:
        return False
    match node.op:
        case "Gather":
            return node.types[1] == TensorProto.INT32
        case "Slice" | "Reshape" | "Pad":
            return node.has_constant_operands
        case "Conv":
            return node.rank <= 4
        case "ConvTranspose":
            return node.rank <= 4 and node.attributes.get("group", 1) == 1
        case "DepthToSpace":
            return version >= 25
    return node.op in {"Concat", "Transpose", "Mul", "Add", "MatMul"}


def cuda(node, version=24):
    match node.op:
        case "Resize" | "Upsample":
            types = FLOATS | {TensorProto.DOUBLE, TensorProto.INT32, TensorProto.UINT8}
            has_kernel = node.type in types and (node.opset < 19 or version >= 25)
            loses_roi = node.coordinates == "tf_crop_and_resize" and node.constants[1] is not None
            is_trilinear = node.mode == "linear" and node.rank in (3, 5)
            overruns = is_trilinear and not node.has("antialias") and version < 25
            return has_kernel and node.rank <= 5 and not loses_roi and not overruns
        case "Pad":
            return node.opset < 19 or version >= 25
        case "ConvTranspose":
            return node.opset < 22 or version >= 27
    return node.op in CUDA_OPERATORS


CUDA_OPERATORS = {
    *("Relu", "Add", "Ceil", "Div", "Floor", "Max", "Min", "Mul", "Round", "Sub"),
    *("Cast", "Equal", "Less", "Where", "Conv", "MatMul", "ReduceMean", "ReduceMin"),
    *("Concat", "DepthToSpace", "Gather", "Reshape", "Slice", "Transpose"),
    *("ConstantOfShape", "Expand", "NonZero", "Range", "Shape", "Squeeze", "Unsqueeze"),
}


def qnn_gpu(node):
    """What ONNX Runtime 1.18 has builders for, at the rank that is known to be safe."""
    only_moves = node.op in {"Reshape", "Transpose", "Cast"}
    takes = {"Gather", "Slice", "Concat", "DepthToSpace", "Pad", "Conv", "ConvTranspose"}
    takes |= {"Mul", "Add", "Sub", "MatMul", "Round", "Floor", "Max", "Min"}
    return (
        TensorProto.DOUBLE not in node.types
        and node.is_static
        and (only_moves or (node.op in takes and node.rank <= 4))
    )


ACCEPTS = {
    "coreml@3": neural_network,
    "coreml@5": ml_program,
    "coreml@6": lambda node: ml_program(node, 6),
    "coreml": lambda node: neural_network(node) and ml_program(node),
    "nnapi": nnapi,
    "nnapi@30": nnapi,
    "webnn": webnn,
    "webnn@1.25": lambda node: webnn(node, 25),
    "ort-cuda": cuda,
    "ort-cuda@1.25": lambda node: cuda(node, 25),
    "ort-cuda@1.27": lambda node: cuda(node, 27),
    "qnn-gpu": qnn_gpu,
}
