"""Ways to write one Resize, which all double the height and width of a [1,3,4,6] image."""

from dataclasses import dataclass

import onnx

from tests.support.text_models import image

INPUT = image(1, 3, 4, 6)
NEAREST = 'mode = "nearest", coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'
LINEAR = 'mode = "linear", coordinate_transformation_mode = "half_pixel"'

SCALES = "float[4] s = {1, 1, 2, 2}"
SIZES = "int64[4] t = {1, 3, 8, 12}"
EMPTY = "float[0] e = {}"
BOUNDS = "int64[1] zero = {0}, int64[1] two = {2}, int64[1] four = {4}"


@dataclass(frozen=True)
class Spelling:
    # What follows x among the node's inputs.
    operands: str
    constants: str = ""
    nodes: str = ""
    attributes: str = ""
    inputs: str = ""
    batch: str = "1"
    opset: int = 18
    # If this is set, the node is in a local function, which takes these arguments.
    arguments: str = ""

    def model(self, kernel: str) -> onnx.ModelProto:
        header = f'opset_import: ["": {self.opset}' + (', "local": 1]' if self.arguments else "]")
        body = f"{self.nodes} y = Resize<{kernel}{self.attributes}>(x, {self.operands})"
        function = ""
        if self.arguments:
            function = f'<domain: "local", {header}> up ({self.arguments}) => (y) {{ {body} }}'
            body = f"y = local.up({self.arguments})"
        constants = f"<{self.constants}>" if self.constants else ""
        return onnx.parser.parse_model(
            f"""<ir_version: 8, {header}>
            g (float[{self.batch},3,4,6] x{self.inputs}) => (float[{self.batch},3,8,12] y)
            {constants} {{ {body} }} {function}"""
        )


def with_either_batch(name, *fields, **more):
    return {
        name: Spelling(*fields, **more),
        f"{name}, dynamic batch": Spelling(*fields, **more, batch="n"),
    }


AXES = ", axes = [2, 3]"
CONSTANT = "s = Constant<value = float[4] {1, 1, 2, 2}>()"
SPELLINGS = {
    **with_either_batch("scales", '"", s', SCALES),
    "sizes": Spelling('"", "", t', SIZES),
    **with_either_batch("axes and scales", '"", s', "float[2] s = {2, 2}", attributes=AXES),
    **with_either_batch("axes and sizes", '"", "", t', "int64[2] t = {8, 12}", attributes=AXES),
    "negative axes": Spelling('"", "", t', "int64[2] t = {12, 8}", attributes=", axes = [-1, -2]"),
    **with_either_batch(
        "sizes from Shape",
        '"", "", t',
        f"{BOUNDS}, int64[2] image = {{8, 12}}",
        "d = Shape(x) front = Slice(d, zero, two) t = Concat<axis = 0>(front, image)",
    ),
    **with_either_batch(
        "sizes as a multiple of Shape",
        '"", "", t',
        "int64[4] k = {1, 1, 2, 2}",
        "d = Shape(x) t = Mul(d, k)",
    ),
    **with_either_batch(
        "scales from Shape",
        '"", s',
        f"{BOUNDS}, float[2] ones = {{1, 1}}, float[2] image = {{8, 12}}",
        """d = Shape(x) back = Slice(d, two, four) f = Cast<to = 1>(back) k = Div(image, f)
        s = Concat<axis = 0>(ones, k)""",
    ),
    "sizes from a reduction": Spelling(
        '"", "", t',
        f"{BOUNDS}, int64[1] more = {{6}}",
        """d = Shape(x) front = Slice(d, zero, two) back = Slice(d, two, four) m = ReduceMax(back)
        h = Add(m, two) w = Add(m, more) t = Concat<axis = 0>(front, h, w)""",
    ),
    "Constant node": Spelling('"", s', nodes=CONSTANT),
    "Constant node with a list": Spelling(
        '"", s', nodes="s = Constant<value_floats = [1.0, 1.0, 2.0, 2.0]>()"
    ),
    "scales behind Identity": Spelling('"", i', SCALES, "i = Identity(s)"),
    "scales behind Cast": Spelling('"", s', "int64[4] k = {1, 1, 2, 2}", "s = Cast<to = 1>(k)"),
    "sizes behind Cast": Spelling('"", "", t', "int32[4] k = {1, 3, 8, 12}", "t = Cast<to = 7>(k)"),
    "scales behind Concat": Spelling(
        '"", s', "float[2] a = {1, 1}, float[2] b = {2, 2}", "s = Concat<axis = 0>(a, b)"
    ),
    "scales that are also an input": Spelling('"", s', SCALES, inputs=", float[4] s"),
    "sizes that are also an input": Spelling('"", "", t', SIZES, inputs=", int64[4] t"),
    "empty roi": Spelling("e, s", f"{EMPTY}, {SCALES}"),
    "empty roi behind Identity": Spelling("i, s", f"{EMPTY}, {SCALES}", "i = Identity(e)"),
    "empty scales": Spelling("e, e, t", f"{EMPTY}, {SIZES}"),
    "empty scales in opset 11": Spelling("e, e, t", f"{EMPTY}, {SIZES}", opset=11),
    "empty name for sizes": Spelling('"", s, ""', SCALES),
    "unused roi": Spelling("r, s", f"float[8] r = {{0, 0, 0, 0, 1, 1, 1, 1}}, {SCALES}"),
    "function": Spelling('"", s', nodes=CONSTANT, arguments="x"),
    "function that is given scales": Spelling('"", s', SCALES, arguments="x, s"),
}
