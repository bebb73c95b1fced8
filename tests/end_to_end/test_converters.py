"""What float16 converters, and hands, do to a Resize and the chain that feeds it."""

import re

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from onnxruntime import quantization

from tests.conformance import converters
from tests.support import oracle, runtime, shared
from tests.support.oracle import Node
from tests.support.text_models import image, model_text, operators_of
from tests.support.tool import run_tool
from tests.support.worker import Worker

X = image(1, 2, 4, 6)
CONSTANTS = "int64[1] zero = {0}, int64[1] two = {2}, int64[1] four = {4}"
LENGTHS = "xs = Shape(x) nc = Slice(xs, zero, two) hw = Slice(xs, two, four)"
DOUBLED = X.repeat(2, 2).repeat(2, 3)


@pytest.mark.parametrize(
    "entry", shared.corpus(lambda entry: re.search("/(pyramid|if|loop)_", entry["file"]))
)
def test_real_converters_leave_nothing_that_the_tool_does_not_repair(entry, tmp_path):
    with Worker("test", "ort") as worker:
        results = list(converters.try_entry(worker, entry, tmp_path))
    assert len(results) >= 6
    assert not [(way, details) for way, _, details in results if details]


@pytest.mark.parametrize(
    "chain",
    [
        "n = Concat<axis = 0>(nc, size32)",
        "m = Mul(hw, two) f = Floor(m) n = Concat<axis = 0>(nc, f)",
        "m = Clip(size64, twof) n = Concat<axis = 0>(nc, m)",
        "m = Mul(hw, two32) n = Concat<axis = 0>(nc, m)",
        "m = Mul(hw, twof) c = Cast<to = 7>(m) n = Concat<axis = 0>(nc, c)",
    ],
)
def test_types_that_disagree_in_the_chain_are_repaired(chain, fix, tmp_path):
    constants = f"{CONSTANTS}, int32[2] size32 = {{8,12}}, int64[2] size64 = {{8,12}}"
    constants += ", int32 two32 = {2}, float twof = {2}"
    body = f'{LENGTHS} {chain} y = Resize(x, "", "", n)'
    result, fixed = fix(model_text("float[b,2,h,w] x", body, constants))
    assert "mixed-types" in result.rules
    assert runtime.try_run(tmp_path / "model.onnx", {"x": X}) is None
    assert run_tool("--check", tmp_path / "model.onnx").status == 1
    np.testing.assert_array_equal(runtime.run(fixed, {"x": X})[0], DOUBLED)


def test_node_that_is_written_twice_is_kept_once(fix):
    body = "t = Cast<to = 1>(s) t = Cast<to = 1>(s) y = Resize(x, , t)"
    result, fixed = fix(model_text("float[1,2,h,w] x", body, "double[4] s = {1,1,2,2}"))
    assert "repeated-node" in result.rules
    np.testing.assert_array_equal(runtime.run(fixed, {"x": X})[0], DOUBLED)


def test_casts_that_belong_in_a_branch_are_moved_there(fix):
    branch = "{} () => (float[?,?,?,?] r) {{ h = Identity(s) r = Resize(x, , t) }}"
    body = f"""y = If<then_branch = {branch.format("a")}, else_branch = {branch.format("b")}>(c)
        t = Cast<to = 1>(h)"""
    result, fixed = fix(model_text("float[1,2,h,w] x, bool c", body, "double[4] s = {1,1,2,2}"))
    assert "stray-cast" in result.rules
    for condition in (False, True):
        (y,) = runtime.run(fixed, {"x": X, "c": np.array(condition)})
        np.testing.assert_array_equal(y, DOUBLED)


def test_two_different_nodes_with_one_output_are_still_refused(tmp_path):
    body = "t = Cast<to = 1>(s) t = Cast<to = 1>(r) y = Resize(x, , t)"
    text = model_text("float[1,2,h,w] x", body, "double[4] s = {1,1,2,2}, double[4] r = {1,1,3,3}")
    onnx.save(onnx.parser.parse_model(text), tmp_path / "model.onnx")
    assert run_tool("--check", tmp_path / "model.onnx").status == 2


def test_lengths_beyond_float16_come_out_whole(fix, tmp_path):
    body = f"""{LENGTHS} f = Cast<to = 10>(hw) k = Cast<to = 10>(factors) m = Mul(f, k)
        c = Cast<to = 7>(m) n = Concat<axis = 0>(nc, c) y = Resize(x, "", "", n)"""
    result, fixed = fix(
        model_text("float[1,1,h,w] x", body, f"{CONSTANTS}, float[2] factors = {{1,3}}")
    )
    assert "narrow-lengths" in result.rules
    x = image(1, 1, 1, 2049)
    # ONNX Runtime has no float16 Mul on the CPU, and so hides the fault.
    assert ReferenceEvaluator(str(tmp_path / "model.onnx")).run(None, {"x": x})[0].shape[3] == 6144
    np.testing.assert_array_equal(runtime.run(fixed, {"x": x})[0], x.repeat(3, 3))


def test_cast_that_is_left_out_after_the_node_is_added(fix):
    body = "w = Cast<to = 1>(x) r = Resize(w, , s) y = Add(r, b)"
    inputs = "float16[1,2,4,6] x, float16[1,2,8,12] b"
    result, fixed = fix(model_text(inputs, body, "float[4] s = {1,1,2,2}", "float16[?,?,?,?]"))
    assert "mixed-types" in result.rules
    inputs = {"x": X.astype(np.float16), "b": np.zeros(DOUBLED.shape, np.float16)}
    np.testing.assert_array_equal(runtime.run(fixed, inputs)[0], DOUBLED.astype(np.float16))


@pytest.mark.parametrize(("output", "status"), [("float[?,?,?,?]", 0), ("float[1,2,8,12]", 1)])
def test_sizes_that_start_with_ones_are_a_fault_only_on_evidence(output, status, fix):
    text = model_text("float[1,2,4,6] x", "y = Resize(x, , , n)", "int64[4] n = {1,1,8,12}", output)
    result, fixed = fix(text, status=status)
    assert "leading-ones" in result.rules
    as_written = oracle.resize(Node([1, 2, 4, 6], 19, sizes=[1, 1, 8, 12], attributes={}), X)
    np.testing.assert_array_equal(runtime.run(fixed, {"x": X}, optimize=False)[0], as_written)
    _, fixed = fix(text, "--unsafe-fixes")
    np.testing.assert_array_equal(runtime.run(fixed, {"x": X})[0], DOUBLED)


def test_weights_of_a_convolution_are_evidence_against_leading_ones(fix):
    constants = "int64[4] n = {1,1,8,12}, float[1,2,1,1] w = {1,1}"
    text = model_text("float[1,2,4,6] x", "r = Resize(x, , , n) y = Conv(r, w)", constants)
    fix(text, status=1)
    _, fixed = fix(text, "--unsafe-fixes")
    np.testing.assert_allclose(runtime.run(fixed, {"x": X})[0][0], DOUBLED.sum(1), atol=1e-6)


def test_scales_that_pass_through_quantized_operators_are_restored(fix, tmp_path):
    body = f"""{LENGTHS} f = Cast<to = 1>(hw) r = Div(f, f) k = Mul(r, factors)
        s = Concat<axis = 0>(ones, k) y = Resize<mode = "linear">(x, , s)"""
    constants = f"{CONSTANTS}, float[2] ones = {{1,1}}, float[2] factors = {{2,3}}"
    model = onnx.parser.parse_model(model_text("float[1,2,h,w] x", body, constants, opset=13))
    del model.opset_import[1]
    onnx.save(model, tmp_path / "float.onnx")

    class Calibration(quantization.CalibrationDataReader):
        batches = iter([{"x": X}])

        def get_next(self):
            return next(self.batches, None)

    quantization.quantize_static(
        tmp_path / "float.onnx",
        tmp_path / "quantized.onnx",
        Calibration(),
        quantization.QuantFormat.QOperator,
        ["Mul", "Concat"],
        activation_type=quantization.QuantType.QUInt8,
    )
    assert "QLinearConcat" in operators_of(tmp_path / "quantized.onnx")
    result, fixed = fix(tmp_path / "quantized.onnx")
    assert "quantized-scales" in result.rules
    (expected,) = runtime.run(model, {"x": X})
    np.testing.assert_allclose(runtime.run(fixed, {"x": X})[0], expected, atol=1e-6)


def test_input_gets_the_type_of_its_converted_initializer(fix):
    model = onnx.parser.parse_model(
        model_text("float[1,2,4,6] x, float[4] s", "y = Resize(x, , s)")
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float16([1, 1, 2, 2]), "s"))
    assert runtime.try_run(model, {"x": X}) is None
    result, fixed = fix(model)
    assert "mixed-types" in result.rules
    np.testing.assert_array_equal(runtime.run(fixed, {"x": X})[0], DOUBLED)


def test_initializer_that_is_also_an_input_is_no_fault(fix, tmp_path):
    text = model_text(
        "float[1,2,4,6] x, float[4] s", "y = Resize(x, , s)", "float[4] s = {1,1,2,2}"
    )
    _, fixed = fix(text, "--verify")
    assert run_tool("--check", tmp_path / "model.onnx").status == 0
    assert runtime.run(fixed, {"x": X, "s": np.float32([1, 1, 3, 1])})[0].shape == (1, 2, 12, 6)
