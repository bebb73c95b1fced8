"""The profiles that ship with the tool, and the real backends that they stand for."""

import json

import jsonschema
import numpy as np
import onnx
import pytest

from tests.conformance import profiles
from tests.support import runtime
from tests.support.oracle import Node
from tests.support.text_models import operators_of
from tests.support.tool import ROOT, VALID, python_of, run_tool


@pytest.mark.parametrize("name", profiles.SHIPPED)
def test_shipped_profile_is_valid_and_shows_nothing_of_its_machine(name):
    text = (ROOT / f"profiles/{name}.json").read_text()
    jsonschema.validate(json.loads(text), profiles.SCHEMA)
    assert (json.loads(text)["backend"], "/" in text) == (name, False)


@pytest.mark.parametrize("name", profiles.SHIPPED)
def test_shipped_profile_keeps_the_meaning_of_nodes(fix, name):
    for case in profiles.static_cases(24, 8):
        result, fixed = fix(case.model, "--target", name, status=None)
        if result.status == 0 and "Resize" not in operators_of(fixed):
            np.testing.assert_allclose(runtime.run(fixed, case.inputs)[0], case.expected, atol=1e-4)


CROP = {"mode": "cubic", "coordinate_transformation_mode": "tf_crop_and_resize", "antialias": 1}
ROI = [0, 0, -0.25, -0.25, 0.125, 1, 1, 1, 0.75, 0.9]
NEAREST_CROP = {"mode": "nearest", "coordinate_transformation_mode": "tf_crop_and_resize"}
LINEAR_CROP = NEAREST_CROP | {"mode": "linear"}
ABOVE = [0, 0, 0, -0.25, 0.3, 1, 1, 0.75, 1, 1]
PAST_THE_END = [0, 0, 0.3, 0, 1, 1, 1, 1.25]
INSIDE = [0, 0, 0, 0.125, 1, 1, 1, 0.9]
PYTORCH = {"coordinate_transformation_mode": "pytorch_half_pixel"}
SMOOTH = {"mode": "linear", "antialias": 1}
NHWC = PYTORCH | {"axes": [1, 2]}
TF_CEIL = {
    "mode": "nearest",
    "coordinate_transformation_mode": "tf_half_pixel_for_nn",
    "nearest_mode": "ceil",
}
LINEAR = {"mode": "linear", "coordinate_transformation_mode": "asymmetric"}
SYMMETRIC = {"mode": "linear", "coordinate_transformation_mode": "half_pixel_symmetric"}
CORNERS = {"coordinate_transformation_mode": "align_corners"}
ROUNDS_UP = {"mode": "nearest", "nearest_mode": "round_prefer_ceil"}
ANTIALIAS = {"mode": "cubic", "antialias": 1, "exclude_outside": 1}
# Each backend fails on these as they are, or as they are usually replaced, though it takes each
# operator alone.
TRAPS = {
    "tvm": [
        # It applies the coordinates to an axis that keeps its size, and so shifts it by one.
        Node([1, 3, 13, 17], 11, sizes=[1, 3, 13, 8], attributes=TF_CEIL),
        # It leaves the height of an NHWC node as it is, unless the shape is dynamic.
        Node([1, 14, 10, 3], 18, sizes=[24, 9], attributes=NHWC),
        Node([2, 16, 7, 1], 13, scales=[1, 2, 2, 1], attributes=PYTORCH),
        # It is wrong for a crop to one output.
        Node([1, 2, 18, 5], 13, sizes=[1, 2, 7, 1], roi=INSIDE, attributes=LINEAR_CROP),
        # It does not fill the outputs that lie outside the depth.
        Node([1, 2, 6, 11, 3], 12, scales=[1, 1, 2, 1.7, 2], roi=ROI, attributes=LINEAR_CROP),
    ],
    # Where a coordinate comes out as 1.9999999, it mixes inputs 1 and 3.
    "iree": [Node([2, 1, n, 4], 19, scales=[1, 1, 1.5, 1], attributes=SYMMETRIC) for n in (9, 21)],
    "nncase": [
        # It takes a volume only if one axis is flat.
        Node([1, 3, 4, 8, 6], 13, sizes=[1, 3, 1, 17, 14], attributes=LINEAR),
        # It ignores antialias, which one probe with a single output could not show.
        Node([2, 1, 6, 20], 19, sizes=[2, 1, 13, 12], attributes=PYTORCH | SMOOTH),
        # It fails on a Pad after a Transpose.
        Node([2, 1, 3, 4, 5], 19, sizes=[2, 1, 1, 10, 10], roi=ROI, attributes=CROP),
        # It aborts on a MatMul beside a Transpose if two axes happen to have one size.
        Node([2, 13, 1, 3], 11, scales=[1, 2, 2, 1], attributes={"mode": "linear"}),
        Node([2, 3, 10, 5, 10], 19, sizes=[2, 3, 1, 12, 6], attributes=CORNERS | ANTIALIAS),
        # It is silently wrong for a Slice with a stride at rank 5.
        Node([2, 1, 2, 9, 9], 11, scales=[1, 1, 1, 0.5, 0.5], attributes={"mode": "nearest"}),
        # It aborts on a Pad that a Reshape turns into one of rank 5.
        Node([1, 1, 5, 2, 7], 17, sizes=[1, 1, 12, 4, 12], roi=ABOVE, attributes=NEAREST_CROP),
        # It misplaces the rows of a Pad that only appends to a last axis of size 1.
        Node([1, 1, 2, 15], 13, sizes=[1, 1, 4, 2], roi=PAST_THE_END, attributes=NEAREST_CROP),
    ],
    "tpu-mlir": [
        # It fails for align_corners on an axis that has size 1 before and after.
        Node([2, 4, 1, 16], 19, scales=[1, 1, 1, 0.5], attributes=CORNERS | {"mode": "linear"}),
        Node([1, 1, 1, 6], 13, scales=[1, 1, 1.5, 1.5], attributes=CORNERS | {"mode": "nearest"}),
        # It is silently wrong for align_corners on an axis that shrinks to size 1.
        Node([1, 2, 1, 9], 17, sizes=[1, 2, 5, 1], attributes=CORNERS | {"mode": "linear"}),
        Node([1, 2, 3], 12, sizes=[1, 2, 1], attributes=CORNERS | {"nearest_mode": "floor"}),
        # It does not read `axes`, which at rank 3 often makes no difference.
        Node([1, 4, 1], 19, sizes=[4], attributes=PYTORCH | {"axes": [2]}),
        # It outputs zeros for align_corners on one row of one channel.
        Node([1, 1, 2], 18, scales=[2.5], attributes=CORNERS | {"mode": "linear", "axes": [2]}),
        Node([1, 1, 1, 2], 18, sizes=[1, 1, 1, 5], attributes=CORNERS | {"mode": "linear"}),
        # It resizes the depth only after a Conv.
        Node([1, 2, 6, 3, 7], 11, scales=[1, 1, 2, 2, 2], attributes={"mode": "linear"}),
        # It selects other inputs in a signal with one channel.
        Node([2, 1, 11], 17, scales=[1, 1, 1.25], attributes=CORNERS | ROUNDS_UP),
        Node([1, 1, 2], 19, scales=[1, 1, 0.6], attributes=ROUNDS_UP),
        # It aborts on Gathers that repeat the last two axes in turn.
        Node([1, 4, 20, 1], 11, scales=[1, 1, 3, 4], attributes={"mode": "cubic"}),
        Node([1, 2, 10, 6, 12], 9, scales=[1, 1, 1.25, 2, 3], attributes={"mode": "nearest"}),
        Node([2, 2, 6, 2, 1], 9, scales=[1, 1, 2, 2, 2], attributes={"mode": "linear"}),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TRAPS)
def test_shipped_profile_avoids_what_its_compiler_fuses_wrongly(tmp_path, name):
    runner, target = profiles.runner_and_profile(name, tmp_path)
    _, failures = profiles.sweep(runner, target, map(profiles.case_of, TRAPS[name]), tmp_path)
    assert failures == []


SUPER_RESOLUTION = """<ir_version: 8, opset_import: ["": 13]>
    main (float[1,1,h,w] x) => (float[1,1,H,W] y)
    <float[4] s = {1,1,2,2}, float[1,1,3,3] k = {1,0,-1,2,0,-2,1,0,-1}> {
        up = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(x, , s)
        detail = Conv<kernel_shape=[3,3], pads=[1,1,1,1]>(up, k)
        base = Resize<mode="linear">(x, , s)
        y = Add(detail, base) }"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tvm", "iree"])
def test_dynamic_model_with_two_branches_does_not_fail_after_exit_0(tmp_path, name):
    """TVM refuses the Add if one branch is replaced, and IREE the Conv unless it is."""
    model = onnx.parser.parse_model(SUPER_RESOLUTION)
    inputs = {"x": np.random.default_rng(0).random((1, 1, 6, 9), np.float32)}
    case = profiles.Case(name, model, inputs, runtime.run(model, inputs)[0])
    assert profiles.sweep(*profiles.runner_and_profile(name, tmp_path), [case], tmp_path)[1] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", profiles.SHIPPED)
def test_shipped_profile_holds_on_its_backend(tmp_path, name):
    runner, target = profiles.runner_and_profile(name, tmp_path)
    counts, failures = profiles.sweep(runner, target, profiles.static_cases(25, 12), tmp_path)
    assert (failures, counts["correct after"] >= 11) == ([], True)
    flags = ["--verify-on", name, "--python", python_of(name)]
    result = run_tool(VALID, "-o", tmp_path / "fixed.onnx", *flags)
    assert (result.status, f"verified on {name}" in result.stdout) == (0, True), result.stdout


TWINS = """<ir_version: 8, opset_import: ["": 13]>
    g (float[1,4,8,8] a, float[1,4,8,8] b) => (float[1,4,12,12] y) <int64[4] s = {1,4,12,12}> {
        c = Resize<mode="linear">(a, , , s)
        d = Resize<mode="linear">(b, , , s)
        y = Sub(c, d) }"""


@pytest.mark.slow
def test_tpu_mlir_runs_a_kernel_that_it_has_compiled_before(tmp_path):
    onnx.save(onnx.parser.parse_model(TWINS), model := tmp_path / "twins.onnx")
    flags = ["--target", "generic", "--verify-on", "tpu-mlir", "--python", python_of("tpu-mlir")]
    for _ in range(2):
        result = run_tool(model, "-o", tmp_path / "fixed.onnx", *flags)
        assert (result.status, "verified on tpu-mlir" in result.stdout) == (0, True), result.stdout
        assert operators_of(tmp_path / "fixed.onnx") == {"Resize", "Sub"}
