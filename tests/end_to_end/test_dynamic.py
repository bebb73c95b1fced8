"""What replaces a dynamic node, run on real backends."""

import itertools

import numpy as np
import pytest

from tests.conformance.suite import drawn
from tests.support import nodes, oracle, runtime
from tests.support.dynamic import RUNS, Dynamic, made_dynamic
from tests.support.oracle import Node
from tests.support.text_models import image, model_text, operators_of
from tests.support.worker import Worker

NO_RESIZE = ("--target", "no-resize")
FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}


def by_scales(scales, opset=19, **attributes):
    return Dynamic(
        Node([1, 3, 7, 10], opset, [1, 1, *scales], None, None, attributes), "scales", [2, 3]
    )


def assert_right(path, dynamic, dtype=np.float32, tolerance=1e-4):
    for run in range(RUNS):
        inputs = dynamic.inputs(run)
        is_integer = np.issubdtype(dtype, np.integer)
        inputs["x"] = (inputs["x"] * (100 if is_integer else 1)).astype(dtype)
        expected = dynamic.expected(run, inputs["x"])
        if is_integer:
            expected = expected.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        (actual,) = runtime.run(path, inputs)
        assert (actual.dtype, actual.shape) == (dtype, expected.shape), dynamic
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, err_msg=str(dynamic))


@pytest.mark.parametrize(
    ("dtype", "tolerance"),
    [(np.float16, 4e-3), (np.float64, 1e-4), (np.uint8, 0.51), (np.int8, 0.51), (np.int32, 0.51)],
)
def test_every_type(dtype, tolerance, fix):
    for dynamic in made_dynamic(drawn(7, 14, False, False), 7):
        if dynamic.kind == "skip":
            dynamic.kind = "like"
        _, fixed = fix(dynamic.model(dtype), *NO_RESIZE)
        assert not operators_of(fixed) & {"Resize", "Upsample"}
        assert_right(fixed, dynamic, dtype, tolerance)


def test_quantized_data_stays_within_a_step(fix):
    quantization = nodes.Quantization(np.uint8)
    for dynamic in made_dynamic(drawn(8, 12, False, True), 8):
        _, fixed = fix(dynamic.model(quantization=quantization), *NO_RESIZE)
        inputs = dynamic.inputs(1)
        expected = quantization.round(dynamic.expected(1, quantization.round(inputs["x"])))
        (actual,) = runtime.run(fixed, inputs)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1.01 * quantization.step)


@pytest.mark.parametrize("rounding", nodes.ROUNDINGS)
@pytest.mark.parametrize("coordinates", ["asymmetric", "half_pixel", "tf_crop_and_resize"])
def test_floats_that_the_run_decides_pick_what_onnx_runtime_picks(
    coordinates, rounding, fix, tmp_path
):
    text = model_text(
        "float[1,2,h,w] x, float[8] roi, float[4] s",
        f"""y = Resize<coordinate_transformation_mode="{coordinates}",
        nearest_mode="{rounding}">(x, roi, s)""",
    )
    _, fixed = fix(text, *NO_RESIZE)
    before, after = map(runtime.session_of, (tmp_path / "model.onnx", fixed))
    for scales, height in itertools.product(
        [(1 / 3, 0.7), (1.7, 1.2), (0.6, 10 / 3)], [10, 21, 30]
    ):
        inputs = {
            "x": image(1, 2, height, 51 - height),
            "roi": np.float32([0, 0, 0.3, -0.1, 1, 1, 0.9, 1]),
            "s": np.float32([1, 1, *scales]),
        }
        np.testing.assert_array_equal(after.run(None, inputs)[0], before.run(None, inputs)[0])


@pytest.mark.parametrize("backend", ["test:ort", "mnn:mnn", "tract:tract", "openvino:openvino"])
def test_long_axis_has_exact_indices_also_where_integers_are_narrow(backend, fix):
    text = model_text(
        "float[1,1,t] x, float[1,1,u] like",
        """s = Shape(like) y = Resize<coordinate_transformation_mode="asymmetric",
        nearest_mode="floor">(x, "", "", s)""",
        output="float[1,1,?]",
    )
    _, fixed = fix(text, *NO_RESIZE)
    with Worker(*backend.split(":")) as worker:
        for inputs, outputs in [(100_000, 441_000), (1_999_993, 725_623)]:
            data = np.arange(inputs, dtype=np.float32).reshape(1, 1, -1)
            (actual,) = worker.run(
                fixed, {"x": data, "like": np.zeros((1, 1, outputs), np.float32)}
            )
            np.testing.assert_array_equal(actual[0, 0], np.arange(outputs) * inputs // outputs)


@pytest.mark.parametrize("backend", ["tract", "openvino"])
def test_tie_survives_a_division_by_the_reciprocal(backend, fix, tmp_path):
    resize = (
        'y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="ceil">(x, "", s)'
    )
    _, fixed = fix(
        model_text("float[1,1,t] x, float[3] s", resize, output="float[?,?,?]"), *NO_RESIZE
    )
    with Worker(backend, backend) as worker:
        for scale in (0.875, 7, 1.375):
            inputs = {"x": image(1, 1, 300), "s": np.float32([1, 1, scale])}
            (expected,) = runtime.run(tmp_path / "model.onnx", inputs)
            np.testing.assert_array_equal(worker.run(fixed, inputs)[0], expected)


def test_fixed_size_of_100000_samples(fix):
    dynamic = Dynamic(
        Node([1, 1, 16], 19, None, [1, 1, 100_000], None, {"mode": "linear"}), "fixed", [2]
    )
    _, fixed = fix(dynamic.model(), *NO_RESIZE)
    assert fixed.stat().st_size < 20_000
    for length in (37, 250_001):
        data = image(1, 1, length)
        places = (np.arange(100_000) + 0.5) * length / 100_000 - 0.5
        expected = np.interp(places, np.arange(length), data[0, 0])
        np.testing.assert_allclose(runtime.run(fixed, {"x": data})[0][0, 0], expected, atol=1e-6)


@pytest.mark.parametrize(
    "attributes",
    [{"mode": "nearest"}, {"mode": "linear"}, {"mode": "cubic"}, {"mode": "cubic", "antialias": 1}],
)
def test_infinity_stays_in_its_own_image(attributes, fix):
    dynamic = Dynamic(
        Node([1, 3, 9, 9], 19, None, [1, 3, 5, 14], None, attributes), "sizes input", [2, 3]
    )
    _, fixed = fix(dynamic.model(), *NO_RESIZE)
    inputs = dynamic.inputs(1)
    inputs["x"][0, 1, 4, 4] = inputs["x"][0, 1, 5, 4] = np.inf
    spoiled = ~np.isfinite(runtime.run(fixed, inputs)[0])
    assert spoiled[0, 1].any()
    assert spoiled.sum() == spoiled[0, 1].sum() < spoiled[0, 1].size
    if attributes["mode"] == "nearest":
        reads = dynamic.expected(1, np.isinf(inputs["x"]))
        np.testing.assert_array_equal(spoiled, reads == 1)


def test_computed_matrix_is_the_last_resort(fix):
    for dynamic in made_dynamic(drawn(9, 12, False, False), 9):
        if dynamic.node.mode == "nearest":
            continue
        assert "MatMul" not in operators_of(fix(dynamic.model(), *NO_RESIZE)[1])
        _, fixed = fix(dynamic.model(), *NO_RESIZE, "--select", "matmul")
        assert "MatMul" in operators_of(fixed)
        assert_right(fixed, dynamic)


@pytest.mark.parametrize(
    "scales", [(1.5, 1.5), (1 / 3, 1 / 3), (2 / 3, 1.25), (2, 0.5), (0.75, 2.5)]
)
@pytest.mark.parametrize("attributes", [FLOOR, {"mode": "linear"}, {"mode": "cubic"}])
def test_small_fraction_needs_no_shape_arithmetic(scales, attributes, fix):
    dynamic = by_scales(scales, **attributes)
    if attributes == FLOOR and scales == (2, 0.5):
        dynamic = by_scales((2, 1.5), **attributes)
    # By itself, no-resize avoids a convolution on dynamic lengths.
    _, fixed = fix(dynamic.model(), "--target", "ort-cpu,no-resize")
    assert not operators_of(fixed) & {"Resize", "Shape"}
    assert_right(fixed, dynamic)


def test_fraction_runs_on_a_backend_without_shape_arithmetic(fix):
    dynamic = by_scales((1.5, 1.75), mode="linear")
    _, fixed = fix(dynamic.model(), "--target", "opencv@4")
    with Worker("opencv-4", "opencv") as opencv:
        for run in range(RUNS):
            inputs = dynamic.inputs(run)
            assert nodes.agrees(opencv.run(fixed, inputs)[0], dynamic.expected(run, inputs["x"]))


@pytest.mark.parametrize("scale", [0.29, 1.001, 0.70710677, 100])
def test_fine_fraction_has_the_runtimes_length(scale, fix):
    node = Node([1, 1, 100], 19, [1, 1, scale], attributes={"mode": "linear"}, dynamic=(2,))
    _, fixed = fix(nodes.model_of(node, dynamic=[2]), *NO_RESIZE)
    for node.shape[2] in (100, 200, 1000):
        data = nodes.data_for(node)[..., : 20 if scale == 100 else None]
        node.shape[2] = data.shape[2]
        assert nodes.agrees(runtime.run(fixed, {"x": data})[0], oracle.resize(node, data))


def test_related_sizes_become_a_constant_scale(fix, tmp_path):
    """Twice a length, pooled and then tripled, is 3/2 of it."""
    text = model_text(
        "float[1,3,h,w] x",
        """a = Resize(x, "", two) p = AveragePool<kernel_shape=[2,2], strides=[2,2]>(a)
        own = Shape(p) s = Mul(own, three) y = Resize<mode="linear">(a, "", "", s)""",
        "float[4] two = {1,1,2,2}, int64[4] three = {1,1,3,3}",
    )
    _, fixed = fix(text, "--target", "opencv@4")
    assert "Shape" not in operators_of(fixed)
    inputs = {"x": image(1, 3, 5, 7)}
    with Worker("opencv-4", "opencv") as opencv:
        assert nodes.agrees(
            opencv.run(fixed, inputs)[0], runtime.run(tmp_path / "model.onnx", inputs)[0]
        )


@pytest.mark.parametrize("target", ["no-resize", "tract", "opencv", "ncnn", "xnnpack,no-resize"])
def test_dynamic_batch_alone_needs_no_shape_arithmetic(target, fix, tmp_path):
    text = model_text(
        "float[n,3,20,20] x",
        """own = Shape<end=2>(x) s = Concat<axis=0>(own, hw)
        y = Resize<mode="linear", coordinate_transformation_mode="half_pixel">(x, "", "", s)""",
        "int64[2] hw = {32,13}",
    )
    _, fixed = fix(text, "--target", target)
    assert not operators_of(fixed) & {"Shape", "Range"}
    inputs = {"x": image(3, 3, 20, 20)}
    assert nodes.agrees(
        runtime.run(fixed, inputs)[0], runtime.run(tmp_path / "model.onnx", inputs)[0]
    )


PYRAMID = """p = Conv<strides=[2,2], pads=[1,1,1,1]>(x, k)
    q = Conv<strides=[2,2], pads=[1,1,1,1]>(p, k) s = Shape(p)
    y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(q, "", "", s)"""
KERNEL = "float[1,1,3,3] k = {1,2,3,4,5,6,7,8,9}"


@pytest.mark.parametrize("target", ["ort-cpu", "openvino"])
def test_pyramid_that_meets_no_tie_keeps_its_resize(target, fix):
    result, fixed = fix(model_text("float[n,1,h,w] x", PYRAMID, KERNEL), "--target", target)
    assert (result.rules, "Resize" in operators_of(fixed)) == ([], True)


def test_constant_scales_are_an_unsafe_fix_that_says_where_they_hold(fix, tmp_path):
    text = model_text("float[1,1,h,w] x", PYRAMID, KERNEL)
    result, _ = fix(text, "--target", "opencv@4", status=1)
    assert (
        "[1,1,2,2], which give the same where axis 2 of 'x' (h) is a multiple of 4" in result.stdout
    )
    _, fixed = fix(text, "--target", "opencv@4", "--unsafe-fixes")
    inputs = {"x": image(1, 1, 12, 20)}
    with Worker("opencv-4", "opencv") as opencv:
        assert nodes.agrees(
            opencv.run(fixed, inputs)[0], runtime.run(tmp_path / "model.onnx", inputs)[0], 1e-3
        )


def test_short_side_scaled_to_a_length_on_openvino(fix, tmp_path):
    text = model_text(
        "float[1,3,h,w] x",
        """hw = Shape<start=2>(x) f = Cast<to=1>(hw) m = ReduceMin(f) q = Div(side, m) p = Mul(f, q)
        r = Round(p) e = Cast<to=7>(r) s = Concat<axis=0>(nc, e)
        y = Resize<mode="linear">(x, "", "", s)""",
        "float side = {20}, int64[2] nc = {1,3}",
        opset=17,
    )
    _, fixed = fix(text, "--target", "openvino")
    inputs = {"x": image(1, 3, 13, 22)}
    (expected,) = runtime.run(tmp_path / "model.onnx", inputs)
    with Worker("openvino", "openvino") as openvino:
        assert openvino.run(tmp_path / "model.onnx", inputs)[0].shape != expected.shape
        assert nodes.agrees(openvino.run(fixed, inputs)[0], expected)


def test_an_opset_that_needs_a_pin_gives_the_command_as_help(fix):
    text = model_text(
        "float[1,3,h,w] x",
        's = Constant<value_ints=[1,3,9,9]>()\ny = Resize<mode="cubic">(x, , , s)',
    )
    result, _ = fix(text, "--opset", "9", "--target", "opencv@4", "--format", "json", status=1)
    (finding,) = (each for each in result.json["models"][0]["findings"] if each["code"] == "RF505")
    assert finding["message"].endswith("for every shape")
    assert "--input-shape x:1,3," in finding["help"]


def test_old_opset_is_raised_for_a_computed_table(fix, tmp_path):
    text = model_text(
        "float[1,3,h,w] x", 'y = Upsample<mode="linear", scales=[1.0,1.0,1.7,1.3]>(x)', opset=7
    )
    result, fixed = fix(text, *NO_RESIZE)
    assert "opset-conversion" in result.rules
    inputs = {"x": image(1, 3, 9, 14)}
    assert nodes.agrees(
        runtime.run(fixed, inputs)[0], runtime.run(tmp_path / "model.onnx", inputs)[0]
    )
