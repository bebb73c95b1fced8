"""The faults that exporters put into dynamic models."""

import numpy as np
import onnx
import pytest

from tests.support import oracle, runtime
from tests.support.oracle import Node
from tests.support.text_models import dimensions_of, image, model_text, operators_of
from tests.support.worker import Worker

LENGTHS = """xs = Shape(x) xi = Gather(xs, hw) xf = Cast<to=1>(xi)
    bs = Shape(b) bi = Gather(bs, hw) bf = Cast<to=1>(bi)"""
QUOTIENTS = {
    "div": "k = Div(bf, xf) s = Concat<axis=0>(ones, k)",
    "reciprocal": "r = Reciprocal(xf) k = Mul(r, bf) s = Concat<axis=0>(ones, k)",
    "whole shapes": "xa = Cast<to=1>(xs) ba = Cast<to=1>(bs) s = Div(ba, xa)",
    "double": """xd = Cast<to=11>(xi) bd = Cast<to=11>(bi) d = Div(bd, xd) k = Cast<to=1>(d)
        s = Concat<axis=0>(ones, k)""",
}
CONSTANTS = "int64[2] hw = {2,3}, float[2] ones = {1,1}"
RESIZE_AT = {9: "Upsample<{}>({}, s)", 10: "Resize<{}>({}, s)", 13: 'Resize<{}>({}, "", s)'}


def from_shapes(quotient, opset, mode, inputs="float[1,2,h,w] x, float[1,2,p,q] b"):
    resize = RESIZE_AT[opset].format(f'mode="{mode}"', "x")
    return model_text(
        inputs, f"{LENGTHS} {QUOTIENTS[quotient]} y = {resize}", CONSTANTS, opset=opset
    )


def assert_resizes(path, opset, mode, shape, sizes):
    inputs = {"x": image(1, 2, *shape), "b": image(1, 2, *sizes)}
    node = Node([1, 2, *shape], opset, sizes=[1, 2, *sizes], attributes={"mode": mode})
    np.testing.assert_allclose(
        runtime.run(path, inputs)[0], oracle.resize(node, inputs["x"]), atol=1e-5
    )


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("opset", RESIZE_AT)
@pytest.mark.parametrize("quotient", QUOTIENTS)
def test_scales_from_shapes_become_sizes(quotient, opset, mode, fix):
    result, fixed = fix(from_shapes(quotient, opset, mode))
    assert "scales-from-shapes" in result.rules
    assert not operators_of(fixed) & {"Div", "Range"}
    assert onnx.load(fixed).opset_import[0].version == max(opset, 11)
    assert_resizes(fixed, opset, mode, (11, 11), (13, 13))
    if opset > 9:
        assert_resizes(fixed, opset, mode, (11, 7), (4, 9))


@pytest.mark.parametrize("opset", RESIZE_AT)
def test_static_scales_from_shapes_are_a_fault_only_where_they_miss(opset, fix, tmp_path):
    inputs = "float[1,2,11,11] x, float[1,2,{0},{0}] b"
    assert (
        "scales-from-shapes"
        not in fix(from_shapes("div", opset, "linear", inputs.format(14)))[0].rules
    )
    result, fixed = fix(from_shapes("div", opset, "linear", inputs.format(13)))
    (short,) = runtime.run(
        tmp_path / "model.onnx", {"x": image(1, 2, 11, 11), "b": image(1, 2, 13, 13)}
    )
    assert (short.shape[2], "scales-from-shapes" in result.rules) == (12, True)
    assert_resizes(fixed, opset, "linear", (11, 11), (13, 13))


def test_quotient_of_other_lengths_is_left_alone(fix):
    text = from_shapes("div", 13, "linear").replace("Div(bf, xf)", "Div(xf, bf)")
    assert fix(text)[0].rules == []


def pyramid(opset, inputs="float[n,3,h,w] x"):
    pool = "MaxPool<kernel_shape=[2,2], strides=[2,2]>"
    resize = RESIZE_AT[opset].replace("<{}>", "")
    body = f"""p = {pool}(x) q = {pool}(p) a = {resize.format("q")} b = Add(a, p)
        c = {resize.format("b")} y = Concat<axis=1>(c, x)"""
    return model_text(inputs, body, "float[4] s = {1,1,2,2}", opset=opset)


@pytest.mark.parametrize("opset", RESIZE_AT)
def test_twice_a_halved_length_is_a_note_with_an_unsafe_fix(opset, fix, tmp_path):
    result, _ = fix(pyramid(opset))
    assert result.rules == ["odd-lengths"] * 2
    assert "axis 2 of 'x' (h) is a multiple of 4" in result.stdout
    _, fixed = fix(pyramid(opset), "--unsafe-fixes")
    even, odd = {"x": image(2, 3, 8, 12)}, {"x": image(2, 3, 11, 14)}
    np.testing.assert_array_equal(
        runtime.run(fixed, even)[0], runtime.run(tmp_path / "model.onnx", even)[0]
    )
    assert runtime.try_run(tmp_path / "model.onnx", odd) is None
    assert runtime.run(fixed, odd)[0].shape == (2, 6, 11, 14)


@pytest.mark.parametrize("target", ["no-resize", "tract"])
@pytest.mark.parametrize("framework", ["pytorch", "tensorflow"])
def test_odd_lengths_and_like_verify_together_where_the_node_is_replaced(framework, target, fix):
    flags = ["--unsafe-fixes", "--like", framework, "--target", target, "--verify"]
    cubic = 'Resize<mode="cubic", coordinate_transformation_mode="pytorch_half_pixel">('
    result, fixed = fix(pyramid(13).replace("Resize(", cubic), *flags)
    assert "verified" in result.stdout
    assert runtime.run(fixed, {"x": image(2, 3, 11, 14)})[0].shape == (2, 6, 11, 14)


def test_odd_lengths_are_a_fault_only_where_a_pinned_shape_fails(fix):
    assert "output-mismatch" in fix(pyramid(13), "--input-shape", "x:n,3,11,14", status=1)[0].rules
    assert not {"output-mismatch", "odd-lengths"} & set(
        fix(pyramid(13), "--input-shape", "x:n,3,8,12")[0].rules
    )


def test_odd_lengths_stay_for_a_target_that_needs_the_constant_scales(fix):
    _, fixed = fix(pyramid(13), "--unsafe-fixes", "--target", "opencv@4")
    assert "Shape" not in operators_of(fixed)


@pytest.mark.parametrize("target", ["generic", "no-resize"])
@pytest.mark.parametrize("scales", ["{1,1,2,2}", "{1,1,1.7,1.7}", None])
def test_reused_names_are_removed(scales, target, fix, tmp_path):
    records = ", ".join(f"float[n,3,h,w] {name}" for name in "abrc")
    text = model_text(
        "float[n,3,h,w] x" + ("" if scales else ", float[4] s"),
        'a = Neg(x) b = Abs(a) r = Resize(b, "", s) c = Neg(r) y = Abs(c)',
        records + (f", float[4] s = {scales}" if scales else ""),
        output="float[n,3,h,w]",
    )
    result, fixed = fix(text, "--target", target)
    inputs = {"x": image(1, 3, 4, 6)} | ({} if scales else {"s": np.float32([1, 1, 2, 3])})
    assert runtime.try_run(tmp_path / "model.onnx", inputs) is None
    assert runtime.run(fixed, inputs)[0].shape[2] > 4
    names = {value.name: dimensions_of(value) for value in onnx.load(fixed).graph.value_info}
    assert (names["b"], names["c"]) == (["n", 3, "h", "w"], ["n", 3, "?", "?"])
    assert "reused-name" in result.rules


def test_names_that_come_back_after_a_pool_stay(fix):
    text = model_text(
        "float[n,3,h,w] x",
        'p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x) r = Resize(p, "", s) y = Neg(r)',
        "float[4] s = {1,1,2,2}, float[n,3,h,w] r",
    )
    assert fix(text)[0].rules == []


def behind_custom(inputs):
    return model_text(
        inputs,
        'a = custom.Conv(x) y = Resize<mode="linear">(a, "", s)',
        "float[4] s = {1,1,1.5,1.5}, float[1,2,4,6] a",
    )


def test_record_behind_a_custom_operator_is_used_and_named(fix):
    result, fixed = fix(behind_custom("float[1,2,4,6] x"), "--target", "qnn-htp,no-resize")
    assert "going by the declared shape of 'a'" in result.stdout
    model = onnx.load(fixed)
    model.graph.node[0].op_type, model.graph.node[0].domain = "Identity", ""
    data = image(1, 2, 4, 6)
    node = Node([1, 2, 4, 6], scales=[1, 1, 1.5, 1.5], attributes={"mode": "linear"})
    np.testing.assert_allclose(
        runtime.run(model, {"x": data})[0], oracle.resize(node, data), atol=1e-5
    )


def test_record_is_not_used_to_tidy_nor_in_a_dynamic_model(fix):
    assert fix(behind_custom("float[1,2,4,6] x"))[0].rules == []
    result, _ = fix(behind_custom("float[1,2,h,w] x"), "--target", "qnn-htp", status=1)
    assert "shapes that are not static" in result.stdout


@pytest.mark.parametrize("sizes", ["s", "computed"])
def test_cubic_between_transposes_stays_a_resize(sizes, fix, tmp_path):
    text = model_text(
        "float[n,h,w,3] x",
        f"""a = Transpose<perm=[0,3,1,2]>(x) own = Shape(a) computed = Div(own, halves)
        r = Resize<mode="cubic">(a, "", {'"", computed' if sizes == "computed" else "s"})
        y = Transpose<perm=[0,2,3,1]>(r)""",
        "float[4] s = {1,1,0.6,0.6}, int64[4] halves = {1,1,2,2}",
    )
    _, fixed = fix(text)
    assert "Resize" in operators_of(fixed)
    inputs = {"x": image(2, 11, 14, 3)}
    assert runtime.try_run(tmp_path / "model.onnx", inputs) is None
    (expected,) = runtime.run(tmp_path / "model.onnx", inputs, optimize=False)
    np.testing.assert_array_equal(runtime.run(fixed, inputs)[0], expected)


def test_tract_gets_an_output_that_fits_its_skip_connection_at_every_length(fix):
    body = """d = MaxPool<kernel_shape = [2,2], strides = [2,2]>(x) u = Resize(d, , s)
        y = Concat<axis = 1>(u, x)"""
    text = model_text("float[n,2,h,w] x", body, "float[4] s = {1,1,2,2}")
    result, fixed = fix(text, "--target", "tract")
    assert "error[RF314" in result.stdout
    inputs = {"x": image(2, 2, 6, 10)}
    with Worker("tract", "tract") as worker:
        (y,) = worker.run(fixed, inputs)
    np.testing.assert_array_equal(y, runtime.run(onnx.parser.parse_model(text), inputs)[0])


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_tract_runs_sizes_that_have_the_inputs_own_names(mode, fix):
    body = f's = Shape(k) y = Resize<mode = "{mode}">(x, , , s)'
    text = model_text("float[n,2,h,w] x, float[n,2,p,w] k", body)
    inputs = {"x": image(2, 2, 4, 5), "k": image(2, 2, 12, 5)}
    with Worker("tract", "tract") as worker:
        (y,) = worker.run(fix(text, "--target", "tract")[1], inputs)
    np.testing.assert_allclose(y, runtime.run(onnx.parser.parse_model(text), inputs)[0], atol=1e-5)


def test_roi_that_is_an_input_needs_no_dynamic_batch(fix):
    body = """y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize">
        (x, roi, , n)"""
    text = model_text("float[1,2,8,8] x, float[8] roi", body, "int64[4] n = {1,2,5,6}")
    _, fixed = fix(text, "--target", "no-resize")
    inputs = {"x": image(1, 2, 8, 8), "roi": np.float32([0, 0, 0.25, 0.1, 1, 1, 0.75, 0.8])}
    (expected,) = runtime.run(onnx.parser.parse_model(text), inputs)
    np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, atol=1e-5)
