"""--input-shape, --input-value, and the commands that help suggests."""

import re
import subprocess

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.text_models import dimensions_of, image, model_text, operators_of
from tests.support.tool import run_tool
from tests.support.worker import Worker

FRACTION = model_text(
    "float[batch,3,h,w] x", 'y = Resize<mode="cubic">(x, "", s)', "float[4] s = {1,1,1.7,1.7}"
)
RATIO = model_text(
    "float[1,3,16,16] x, float[1] ratio",
    's = Concat<axis=0>(ones, ratio, ratio) y = Resize<mode="linear">(x, "", s)',
    "float[2] ones = {1,1}",
)


def saved(text, path):
    onnx.save(onnx.parser.parse_model(text), path)
    return path


@pytest.mark.parametrize("lengths", ["n,3,7,9", "?,3,7,9", "-1,-1,7,9", "[N, 3, 7, 9]", "?x3x7x9"])
def test_name_leaves_an_axis_as_it_is(lengths, fix, tmp_path):
    _, fixed = fix(FRACTION, "--target", "no-resize", "--input-shape", "x:" + lengths)
    graph = onnx.load(fixed).graph
    assert dimensions_of(graph.input[0]) == ["batch", 3, 7, 9]
    assert not operators_of(fixed) & {"Resize", "Shape"}
    inputs = {"x": image(3, 3, 7, 9)}
    np.testing.assert_allclose(
        runtime.run(fixed, inputs)[0], runtime.run(tmp_path / "model.onnx", inputs)[0], atol=1e-5
    )


@pytest.mark.parametrize("ir_version", [3, 9])
def test_value_becomes_a_constant(ir_version, fix, tmp_path):
    model = onnx.parser.parse_model(RATIO)
    if ir_version == 3:
        model.ir_version = 3
        model.graph.input.append(
            onnx.helper.make_tensor_value_info("ones", onnx.TensorProto.FLOAT, [2])
        )
    _, fixed = fix(model, "--target", "opencv", "--input-value", "ratio:0.25")
    assert [value.name for value in runtime.session_of(fixed).get_inputs()] == ["x"]
    inputs = {"x": image(1, 3, 16, 16)}
    (expected,) = runtime.run(tmp_path / "model.onnx", inputs | {"ratio": np.float32([0.25])})
    np.testing.assert_array_equal(runtime.run(fixed, inputs)[0], expected)


def test_verify_gives_the_original_the_pinned_value(tmp_path):
    model = saved(RATIO, tmp_path / "model.onnx")
    result = run_tool(
        model,
        "-o",
        tmp_path / "fixed.onnx",
        "--target",
        "no-resize",
        "--input-value",
        "ratio:0.75",
        "--verify",
    )
    assert result.status == 0, result.stdout + result.stderr
    assert "against the original" in result.stdout


@pytest.mark.parametrize(
    ("pins", "cause"),
    [
        (["ration:1"], "the model's inputs are 'x', 'ratio', 'size'"),
        (["ratio:1,2"], "2 values, but its shape is [1]"),
        (["ratio:half"], "'half' is not a number"),
        (["ratio:1e39"], "cannot hold"),
        (["size:2.5"], "int32, cannot hold"),
        (["size:3000000000"], "int32, cannot hold"),
        (["x:1"], "1 value, but its shape is [1,3,16,16]"),
        (["ratio"], "must look like NAME:"),
        (["ratio:1", "ratio:2"], "twice"),
    ],
)
def test_bad_value_is_refused(pins, cause, tmp_path):
    model = saved(RATIO.replace("ratio)", "ratio, int32 size)", 1), tmp_path / "model.onnx")
    result = run_tool(
        model, "-o", tmp_path / "fixed.onnx", *(f"--input-value={pin}" for pin in pins)
    )
    assert (result.status, (tmp_path / "fixed.onnx").exists()) == (2, False)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("text", "flags", "pins"),
    [
        (FRACTION, ["--target", "opencv"], "--input-shape x:n,3,256,256"),
        (FRACTION, ["--target", "qnn-htp,mnn", "-q"], "--input-shape x:1,3,256,256"),
        (
            FRACTION,
            ["--target", "qnn-htp", "--input-shape", "x:n,3,7,9"],
            "--input-shape x:1,3,7,9",
        ),
        (RATIO, ["--target", "ncnn"], "--input-value ratio:0.5"),
        (
            FRACTION.replace("] x)", "] x, float[k] other)"),
            ["--target", "opencv"],
            "--input-shape x:n,3,256,256",
        ),
        (
            FRACTION.replace("] x)", '] "a b;$(touch c)\'")').replace(
                "(x,", '("a b;$(touch c)\'",'
            ),
            ["--target", "opencv"],
            "256'",
        ),
    ],
)
def test_suggested_command_works_when_pasted(text, flags, pins, tmp_path):
    model = saved(text, tmp_path / "my model.onnx")
    result = run_tool(model, "-o", tmp_path / "fixed.onnx", *flags)
    assert result.status == 1
    (command,) = re.findall(r"of the examples: (.*)", result.stdout)
    assert command.endswith(pins)
    assert command.count("--input-") == 1
    done = subprocess.run(
        command, shell=True, cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"my model.onnx", "fixed.onnx"}


def test_no_pin_is_suggested_where_the_data_decides(fix):
    text = model_text(
        "float[1,3,h,w] x",
        'm = ReduceMax<keepdims=0>(x) s = Mul(m, unit) y = Resize<mode="linear">(x, "", s)',
        "float[4] unit = {1,1,2,2}",
    )
    result, _ = fix(text, "--target", "opencv@4", status=1)
    assert "pinning the inputs does not help" in result.stdout


@pytest.mark.parametrize(("target", "inputs"), [("opencv@4", ["x"]), ("opencv@5", ["like", "x"])])
def test_input_left_unread_is_removed_only_where_it_would_fail(target, inputs, tmp_path):
    text = model_text(
        "float[1,3,p,q] like, float[1,3,4,4] x", 's = Shape(like) y = Resize(x, "", "", s)'
    )
    model, fixed = saved(text, tmp_path / "model.onnx"), tmp_path / "fixed.onnx"
    result = run_tool(
        model, "-o", fixed, "--target", target, "--input-shape", "like:1,3,8,8", "--verify"
    )
    assert result.status == 0, result.stdout + result.stderr
    assert [value.name for value in onnx.load(fixed).graph.input] == inputs
    data = {"like": image(1, 3, 8, 8), "x": image(1, 3, 4, 4)}
    with Worker(target.replace("@", "-"), "opencv") as opencv:
        (actual,) = opencv.run(fixed, {name: data[name] for name in inputs})
    np.testing.assert_array_equal(actual, runtime.run(model, data)[0])


def test_pinned_length_is_one_that_the_checker_infers_too(fix):
    text = model_text("float[1,1,h,4] x", 'y = Resize(x, "", s)', "float[4] s = {1,1,0.7,1}")
    _, fixed = fix(text, "--sizes", "never", "--input-shape", "x:1,1,20,4")
    onnx.checker.check_model(fixed, full_check=True)
    assert dimensions_of(onnx.load(fixed).graph.output[0]) == [1, 1, 14, 4]


def test_tensorrt_needs_a_pin_for_a_float_that_decides_a_length(fix):
    text = model_text("float[1,2,h,w] x, float[4] s", 'y = Resize(x, "", s)')
    assert "--input-value s:" in fix(text, "--target", "tensorrt", status=1)[0].stdout
    fix(text, "--target", "tensorrt", "--input-value", "s:1,1,2,2")
    fix(model_text("float[1,2,h,w] x, int64[4] n", "y = Resize(x, , , n)"), "--target", "tensorrt")


@pytest.mark.parametrize("length", [8, 12])
def test_record_of_the_exporters_example_does_not_outlive_a_pin(length, fix):
    constants = "float[4] s = {1,1,1.5,1.5}, float[1,2,8,8] q"
    text = model_text("float[n,2,h,w] x", "q = custom.Same(x) y = Resize(q, , s)", constants)
    _, fixed = fix(text, "--target", "no-resize", "--input-shape", f"x:1,2,{length},{length}")
    model = onnx.load(fixed)
    model.graph.node[0].op_type, model.graph.node[0].domain = "Identity", ""
    (y,) = runtime.run(model, {"x": image(1, 2, length, length)})
    assert y.shape == (1, 2, length * 1.5, length * 1.5)


def test_pin_does_not_hide_a_fixed_batch(fix):
    text = model_text("float[n,2,h,w] x", "y = Resize(x, , , z)", "int64[4] z = {1,2,12,12}")
    assert "baked-batch" in fix(text, "--input-shape", "x:4,2,6,6", status=1)[0].rules
    _, fixed = fix(text, "--input-shape", "x:4,2,6,6", "--unsafe-fixes")
    x = image(4, 2, 6, 6)
    np.testing.assert_array_equal(runtime.run(fixed, {"x": x})[0], x.repeat(2, 2).repeat(2, 3))


def test_suggested_pins_keep_two_batches_alike(fix):
    body = "s = Shape(k) r = Resize(x, , , s) y = Add(r, k)"
    text = model_text("float[n,2,h,w] x, float[n,2,p,q] k", body)
    result, _ = fix(text, "--target", "opencv@4", status=1)
    pins = re.findall(r"--input-shape (\w:[\w,]+)", result.stdout)
    assert pins == ["x:1,2,256,256", "k:1,2,256,256"]
    fix(text, "--target", "opencv@4", *(f"--input-shape={pin}" for pin in pins))


def test_scale_for_the_longest_side_is_known_once_pinned(fix):
    body = """a = Shape(x) b = Cast<to = 1>(a) m = ReduceMax(b) k = Div(wanted, m)
        s = Concat<axis = 0>(ones, k, k) y = Resize(x, , s)"""
    text = model_text("float[1,2,h,w] x", body, "float[1] wanted = {16}, float[2] ones = {1,1}")
    _, fixed = fix(text, "--target", "ncnn", "--input-shape", "x:1,2,4,8", "--verify")
    x = image(1, 2, 4, 8)
    np.testing.assert_array_equal(runtime.run(fixed, {"x": x})[0], x.repeat(2, 2).repeat(2, 3))


def test_suggested_pin_takes_a_short_last_axis_for_channels(fix):
    text = model_text("float[n,h,w,3] x", "y = Resize(x, , s)", "float[4] s = {1,0.25,0.25,1}")
    assert "--input-shape x:1,256,256,3" in fix(text, "--target", "qonnx", status=1)[0].stdout


def test_pinned_batch_that_the_sizes_keep_is_no_fault_in_a_crop(fix):
    body = 'y = Resize<coordinate_transformation_mode = "tf_crop_and_resize">(x, roi, , z)'
    text = model_text("float[n,2,h,w] x, float[8] roi", body, "int64[4] z = {1,2,12,12}")
    assert "baked-batch" not in fix(text, "--input-shape", "x:1,2,6,6", "--unsafe-fixes")[0].rules
