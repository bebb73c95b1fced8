"""What a node means and what a fix may do to it, against ONNX Runtime on the original."""

import numpy as np
import onnx
import pytest

from tests.support import oracle, runtime
from tests.support.tool import run_tool

FLOOR = 'coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'
LINEAR = 'mode = "linear"'
CROP = 'mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize"'
NO_RESIZE = ("--target", "no-resize")
NO_COMPUTED_TABLE = ("--ignore", "computed-gather,matmul")


def parse(graph, opset=19):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": {opset}]> g {graph}')


def one_node(shape, values, attributes="", output=None, dtype="float", roi=None):
    """Whole numbers in `values` are sizes if there is no float among them."""
    sizes = all(isinstance(value, int) for value in values)
    lists = f"{'int64' if sizes else 'float'}[{len(values)}] s = {{{', '.join(map(str, values))}}}"
    lists += f", float[{len(roi)}] r = {{{', '.join(map(str, roi))}}}" if roi else ""
    inputs = ", ".join(["x", "r" if roi else '""', *['""'] * sizes, "s"])
    attributes = f"<{attributes}>" if attributes else ""
    output = output or ",".join("?" * len(values))
    return parse(
        f"({dtype}[{shape}] x) => ({dtype}[{output}] y) <{lists}>"
        f" {{ y = Resize{attributes}({inputs}) }}"
    )


def outputs(model, fixed, shape=None):
    inputs = runtime.noise(model, {"x": shape})
    return runtime.run(model, inputs, optimize=False)[0], runtime.run(fixed, inputs)[0]


def operators(path):
    return [node.op_type for node in onnx.load(path).graph.node]


def last_fix(path, *flags):
    report = run_tool("--check", path.with_name("model.onnx"), "--format", "json", *flags).json
    return report["models"][0]["findings"][-1]["fix"]


@pytest.mark.parametrize("scale", [1 / 3, 2 / 3, 0.1, 0.7, 1 / 7, 1.1, 5 / 3])
@pytest.mark.parametrize("coordinates", ["asymmetric", "half_pixel"])
@pytest.mark.parametrize("rounding", ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"])
def test_scale_picks_what_the_runtime_picks(scale, coordinates, rounding, fix):
    attributes = f'coordinate_transformation_mode = "{coordinates}", nearest_mode = "{rounding}"'
    model = one_node("2,210", [1.0, scale], attributes)
    _, fixed = fix(model, *NO_RESIZE)
    np.testing.assert_array_equal(*outputs(model, fixed))


def test_third_is_replaced_on_dynamic_lengths_and_reported_as_sampled(fix):
    model = one_node("h,w,3", [1 / 3, 1 / 3, 1], FLOOR)
    result, fixed = fix(model, *NO_RESIZE)
    assert "(proved at sample sizes)" in result.stdout
    assert last_fix(fixed, *NO_RESIZE)["proof"] == "sampled"
    for shape in ([3, 5, 3], [480, 641, 3]):
        np.testing.assert_array_equal(*outputs(model, fixed, shape))


def test_proof_is_equal_at_static_lengths_and_none_for_a_repair(fix):
    _, fixed = fix(one_node("n,2,5", [1, 1, 1.5], LINEAR), *NO_RESIZE)
    assert last_fix(fixed, *NO_RESIZE)["proof"] == "equal"
    _, fixed = fix(one_node("1,2,5", [0, 2, 9]))
    assert last_fix(fixed)["proof"] == "none"


@pytest.mark.parametrize(
    ("attributes", "flags"),
    [
        ('mode = "cubic"', ["--target", "directml"]),
        ('mode = "linear", antialias = 1', ["--opset", "13"]),
        ('mode = "linear", antialias = 1', ["--target", "openvino"]),
    ],
)
def test_first_two_axes_are_resized_like_any_other(attributes, flags, fix):
    model = one_node("h,w", [0.7, 0.7], attributes)
    _, fixed = fix(model, *flags, *NO_COMPUTED_TABLE, status=1)
    np.testing.assert_array_equal(*outputs(model, fixed, [17, 23]))
    _, fixed = fix(model, *flags)
    np.testing.assert_allclose(*outputs(model, fixed, [17, 23]), atol=1e-5)


def test_roi_that_is_an_input_is_not_dropped(fix):
    model = parse(
        "(float[4,7] x, float[4] r) => (float[?,?] y) <float[2] s = {3, 2}>"
        f" {{ y = Resize<{CROP}>(x, r, s) }}"
    )
    _, fixed = fix(model, "--target", "tensorrt", *NO_COMPUTED_TABLE, status=1)
    assert onnx.load(fixed) == model
    _, fixed = fix(model, "--target", "tensorrt")
    inputs = runtime.noise(model) | {"r": np.float32([0.1, 0.2, 0.7, 1.3])}
    np.testing.assert_allclose(runtime.run(fixed, inputs), runtime.run(model, inputs), atol=1e-5)


def test_one_output_keeps_its_pytorch_coordinate(fix):
    attributes = 'mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel"'
    model = one_node("1,1,h,w", [1, 1, 0.4, 0.4], attributes)
    _, fixed = fix(model, "--target", "directml", *NO_COMPUTED_TABLE, status=1)
    np.testing.assert_array_equal(*outputs(model, fixed, [1, 1, 3, 9]))
    _, fixed = fix(model, "--target", "directml")
    np.testing.assert_allclose(*outputs(model, fixed, [1, 1, 3, 9]), atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        one_node("t,4,2", [0.997, 1, 1]),
        one_node("500,4,2", [1.004, 2, 1]),
        one_node("h,w,3", [16, 12, 3]),
        one_node("h,w,d,3", [6, 5, 4, 3]),
    ],
)
def test_axis_0_is_no_batch_without_evidence(model, fix):
    _, fixed = fix(model, "--unsafe-fixes", "--sizes", "never")
    assert onnx.load(fixed) == model


@pytest.mark.parametrize(
    ("model", "rule"),
    [
        (one_node("1,3,4,4", [0.996, 0.996, 2, 2]), "damaged-scale"),
        (one_node("n,3,4,4", [0.996, 0.996, 2, 2], output="n,3,8,8"), "damaged-scale"),
        (one_node("n,3,4,4", [0.996, 0.996, 2, 2]), "damaged-scale"),
        (one_node("n,3,4,4", [1, 3, 8, 8]), "baked-batch"),
        (one_node("n,3,4,4", [4, 3, 8, 8], output="n,3,8,8"), "baked-batch"),
    ],
)
def test_axis_0_is_a_batch_on_evidence(model, rule, fix):
    result, fixed = fix(model, "--unsafe-fixes")
    assert rule in result.rules
    batch = model.graph.input[0].type.tensor_type.shape.dim[0].dim_value or 5
    (output,) = runtime.run(fixed, {"x": np.ones([batch, 3, 4, 4], np.float32)})
    assert output.shape == (batch, 3, 8, 8)


def test_sizes_in_the_place_of_roi_keep_their_sampling(fix):
    graph = """(float[h,w] x) => (float[?,?] y) <int64[2] k = {{2, 3}}>
        {{ s = Shape(x) \n t = Div(s, k) \n y = Resize(x, {}t) }}"""
    _, fixed = fix(parse(graph.format("")), "--unsafe-fixes")
    np.testing.assert_array_equal(*outputs(parse(graph.format('"", "", ')), fixed, [9, 11]))


@pytest.mark.parametrize("scale", [2.0, 4.0])
def test_crop_length_of_the_specification_is_an_unsafe_fix(scale, fix):
    """At a scale of 2 the fixed crop has the input's shape, which ONNX Runtime would copy."""
    roi, length = [0.25, 0.5, 0.75, 1], int(3 * scale)
    model = one_node("6,6", [scale, scale], CROP, f"{length},{length}", roi=roi)
    result, fixed = fix(model, status=1)
    assert (result.rules, onnx.load(fixed)) == (["crop-length"], model)

    _, fixed = fix(model, "--unsafe-fixes", "--verify")
    attributes = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}
    node = oracle.Node([6, 6], sizes=[length, length], roi=roi, attributes=attributes)
    inputs = runtime.noise(model)
    expected = oracle.resize(node, inputs["x"])
    np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (one_node("3,20", [3, 6], 'nearest_mode = "round_prefer_ceil"'), "rounds ties"),
        (one_node("4,4", [1.2, 1.2], LINEAR), "copies an axis"),
        (one_node("4,4", [1.2, 0.5], LINEAR + ", antialias = 1"), "copies an axis"),
    ],
)
def test_moved_values_are_counted_and_verified(model, cause, fix):
    result, fixed = fix(model, *NO_RESIZE, "--verify")
    moved = np.sum(~np.isclose(*outputs(model, fixed), atol=1e-4))
    assert moved > 0
    found = last_fix(fixed, *NO_RESIZE)
    assert (found["kind"], found["proof"]) == ("repair", "equal")
    assert (
        f"{moved} of its values differ from those of ONNX Runtime, which {cause}" in found["action"]
    )
    assert f"verified against the specification; {moved} values differ from ONNX" in result.stdout


def test_fill_that_the_runtime_misplaces_is_a_repair(fix):
    attributes = CROP + ", antialias = 1, extrapolation_value = 5.0"
    model = one_node("1,4,5,3", [1, 2.0, 2, 1], attributes, roi=[0, -0.25, 0, 0, 1, 1, 1.25, 1])
    result, fixed = fix(model, "--target", "ort-cpu", "--verify")
    assert not np.allclose(*outputs(model, fixed), atol=1e-4)
    assert "fixed (repair)" in result.stdout


def test_guess_in_one_call_is_not_hidden_by_an_exact_fix_in_another(fix):
    model = """<ir_version: 9, opset_import: ["": 19, "local": 1]>
    g (float[1,1,6,3] a, float[1,1,h,3] b) => (float[?,?,?,?] y, float[?,?,?,?] z) {
      y = local.Shrink(a)
      z = local.Shrink(b) }
    <domain: "local", opset_import: ["": 19]> Shrink (x) => (y) {
      s = Constant<value = float[4] {1, 1, 0.6, 1}>()
      y = Resize<nearest_mode = "ceil">(x, "", s) }"""
    result, _ = fix(model, "--target", "ncnn", "--unsafe-fixes")
    assert "fixed (exact): replace" in result.stdout
    assert "fixed (unsafe)" in result.stdout


@pytest.mark.parametrize("later", ["y = Resize(c, , t)", "r = Resize(c, , t) \n y = Add(r, skip)"])
def test_crop_length_is_also_seen_behind_another_resize(later, fix):
    declared = "?,?" if "Add" in later else "12,12"
    model = parse(f"""(float[6,6] x, float[12,12] skip) => (float[{declared}] y)
        <float[2] s = {{4, 4}}, float[2] t = {{2, 2}}, float[4] b = {{0, 0, 0.25, 0.25}}> {{
        c = Resize<{CROP}>(x, b, s)
        {later.replace(", ,", ', "",')} }}""")
    result, fixed = fix(model, status=1)
    assert (result.rules, onnx.load(fixed)) == (["crop-length"], model)
    _, fixed = fix(model, "--unsafe-fixes")
    assert runtime.run(fixed, runtime.noise(model))[0].shape == (12, 12)


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        (
            one_node("1,2,4,4", [1, 1, 2.0, 2], LINEAR + ", antialias = 1", dtype="int8"),
            ["--opset", "17"],
        ),
        (
            one_node("1,4,5,3", [1, 2.0, 2, 1], 'mode = "cubic"', dtype="uint8"),
            ["--target", "ort-cpu"],
        ),
        (
            one_node("1,4,5,3", [1, 2.0, 2, 1], 'mode = "cubic"', dtype="int8"),
            ["--target", "tensorrt"],
        ),
        (one_node("1,20,30,3", [1, 1.7, 1.3, 1], LINEAR, dtype="uint8"), ["--target", "ncnn"]),
        (one_node("1,20000", [1, 1.001], LINEAR), NO_RESIZE),
    ],
)
def test_other_arithmetic_than_the_runtimes_is_foretold(model, flags, fix):
    result, fixed = fix(model, *flags)
    assert not np.allclose(*outputs(model, fixed), rtol=0, atol=1e-4)
    assert "fixed (repair)" in result.stdout
    assert "from those of ONNX Runtime" in result.stdout


def test_table_in_a_branch_that_is_always_taken_loads_with_the_optimizer(fix):
    model = parse("""(float[1,1,20,20] x) => (float[?,?,?,?] y)
        <float[4] s = {1, 1, 1.5, 1.5}, bool always = {1}> {
        y = If(always) <then_branch = a () => (float[?,?,?,?] t) { t = Resize(x, "", s) },
                        else_branch = b () => (float[?,?,?,?] e) { e = Identity(x) }> }""")
    _, fixed = fix(model, *NO_RESIZE)
    np.testing.assert_array_equal(*outputs(model, fixed))


def test_axes_from_the_end_are_put_in_order_for_an_old_opset(fix):
    model = parse("""(float[2,3] x) => (float[?,?,?,?] y) <int64[2] a = {-1, -3}> {
        y = Unsqueeze(x, a) }""")
    _, fixed = fix(model, "--opset", "10")
    onnx.checker.check_model(fixed, full_check=True)
    np.testing.assert_array_equal(*outputs(model, fixed))


def test_rounding_where_the_runtime_truncates_is_a_repair(fix):
    model = one_node("3,5", [2.0, 2.0], LINEAR, dtype="uint8")
    result, fixed = fix(model, *NO_RESIZE, "--verify")
    assert not np.array_equal(*outputs(model, fixed))
    assert "fixed (repair)" in result.stdout
    assert "up to 60 of its values" in result.stdout
    assert "verified against the specification" in result.stdout


@pytest.mark.parametrize(
    "model",
    [
        one_node("1,2,h,w", [1, 1, 2.0, 3], 'nearest_mode = "ceil"'),
        one_node("1,2,4,5", [1, 1, 2.0, 2], FLOOR),
        one_node(
            "1,2,4,5",
            [1, 2, 7, 9],
            'coordinate_transformation_mode = "tf_crop_and_resize", extrapolation_value = 3.0',
            roi=[0, 0, -0.5, 0, 1, 1, 1, 1.5],
        ),
    ],
)
@pytest.mark.parametrize("target", ["no-resize", "qnn-gpu"])
def test_infinity_stays_where_it_is_picked(model, target, fix):
    static = ["--input-shape", "x:1,2,4,5"] * (target == "qnn-gpu")
    _, fixed = fix(model, "--target", target, *static)
    inputs = runtime.noise(model, {"x": [1, 2, 4, 5]})
    inputs["x"][0, 0, ::3, ::2] = -np.inf
    np.testing.assert_array_equal(runtime.run(fixed, inputs)[0], runtime.run(model, inputs)[0])


@pytest.mark.parametrize("target", ["nnapi", "qnn-htp"])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_quantized_fill_may_lie_outside_the_inputs_range(target, mode, fix):
    model = parse(f"""(float[1,2,4,4] x) => (float[?,?,?,?] y)
        <int64[4] t = {{1,2,7,6}}, float[8] r = {{0,0,-0.4,0,1,1,1,1.4}}, float fine = {{0.004}},
         float coarse = {{0.02}}, uint8 z = {{0}}> {{
        q = QuantizeLinear(x, fine, z)
        d = DequantizeLinear(q, fine, z)
        u = Resize<{CROP.replace("linear", mode)}, extrapolation_value = 4.0>(d, r, "", t)
        p = QuantizeLinear(u, coarse, z)
        y = DequantizeLinear(p, coarse, z) }}""")
    _, fixed = fix(model, "--target", target)
    expected, actual = outputs(model, fixed)
    assert expected.max() == pytest.approx(4)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=2.01 * 0.02)


@pytest.mark.parametrize("flags", [["--target", "ncnn"], ["--opset", "11", "--sizes", "never"]])
def test_length_that_a_replacement_holds_is_also_the_one_that_onnx_infers(flags, fix):
    model = parse(f"""(float[1,2,10,10] x) => (float[?,?,?,?] y)
        <float[4] s = {{1, 1, 0.7, 0.7}}, float[4] t = {{1, 1, 0.2, 0.2}}> {{
        a = Resize<{LINEAR}>(x, "", s)
        y = Resize<mode = "cubic", antialias = 1>(a, "", t) }}""")
    _, fixed = fix(model, *flags, "--select", "matmul")
    assert {"Resize", "MatMul"} <= set(operators(fixed))
    onnx.checker.check_model(fixed, full_check=True)
    np.testing.assert_allclose(*outputs(model, fixed), atol=1e-5)


def test_fault_that_tidying_cures_has_that_proof(fix):
    _, fixed = fix(
        one_node("1,2,4,4", [2.0, 2], "axes = [2, 3], " + LINEAR, "?,?,?,?"), "--target", "opencv"
    )
    assert last_fix(fixed, "--target", "opencv")["proof"] == "equal"


def test_opset_lowers_for_the_targets(fix):
    model = one_node("1,2,6,5", [1, 1, 2.5, 1.4], LINEAR)
    _, fixed = fix(model, "--target", "ncnn", "--opset", "10")
    assert set(operators(fixed)) == {"MatMul", "Transpose"}
    np.testing.assert_allclose(*outputs(model, fixed), atol=1e-5)


@pytest.mark.parametrize("selected", [[], ["--select", "conv-transpose"]])
def test_ignored_operator_is_in_no_form(selected, fix):
    model = one_node("1,3,5,6", [1, 1, 3.0, 2], LINEAR)
    _, fixed = fix(model, *NO_RESIZE, "--ignore", "gather", *selected)
    assert "Gather" not in operators(fixed)
    np.testing.assert_allclose(*outputs(model, fixed), atol=1e-5)


@pytest.mark.parametrize("target", ["directml", "opencv"])
def test_approximation_is_no_worse_than_leaving_the_node(target, fix):
    """One computes it on the CPU, and release 5 of the other nearly right."""
    model = one_node("1,3,h,w", [1, 1, 1.7, 1.7], 'mode = "cubic"')
    _, fixed = fix(model, "--target", target, "--unsafe-fixes", *NO_COMPUTED_TABLE, status=1)
    assert onnx.load(fixed) == model


def test_verbose_says_why_each_form_declines(fix):
    result, _ = fix(
        one_node("1,1,h,w", [1, 1, 1.7, 1.7], LINEAR), "--target", "opencv", "-v", status=1
    )
    forms = [row.split()[1] for row in run_tool("--list-rules").stdout.splitlines() if "RF6" in row]
    assert len(forms) == 15
    # These two replace only a GridSample or an AffineGrid.
    forms = set(forms) - {"grid-slices", "broadcast"}
    assert all(f": {form} declines: " in result.stderr for form in forms)


@pytest.mark.parametrize(
    ("shape", "flags", "said"),
    [
        ("1,3,4,4", [], None),
        ("1,3,4,4", ["--sizes", "always"], "declares. To keep the scales, pass '--sizes=never'."),
        ("1,3,4,4", ["--sizes", "never"], None),
        ("1,3,h,w", ["--sizes", "always"], None),
        ("n,3,4,4", NO_RESIZE, "declares"),
        ("1,3,h,w", NO_RESIZE, None),
    ],
)
def test_summary_says_when_a_model_is_tied_to_its_shape(shape, flags, said, tmp_path):
    onnx.save(one_node(shape, [1, 1, 2.0, 2], LINEAR), tmp_path / "model.onnx")
    result = run_tool(tmp_path / "model.onnx", "-o", tmp_path / "fixed.onnx", "-q", *flags)
    if said:
        assert result.stdout.endswith(f"which accepts only the input shape that it {said}\n")
    else:
        assert result.stdout == ""


@pytest.mark.parametrize(
    "copying",
    [
        "copy = Resize(data, , ones)",
        'copy = Resize<mode="linear">(data, , ones)',
        "first = Resize(data, , ones) copy = Resize(first, , ones)",
        "first = Identity(data) second = Resize(first, , ones) copy = Dropout(second)",
    ],
)
@pytest.mark.parametrize("target", ["no-resize", "tvm"])
def test_copying_node_keeps_two_qdq_pairs_apart(fix, copying, target):
    """ONNX Runtime merges two pairs that have only an Identity between them."""
    model = parse(f"""(float[1,2,6,6] x) => (float[1,2,6,6] y)
        <float coarse = {{0.1}}, float fine = {{0.01}}, uint8 zero = {{128}},
         float[4] ones = {{1,1,1,1}}> {{
            q = QuantizeLinear(x, coarse, zero)
            data = DequantizeLinear(q, coarse, zero)
            {copying}
            r = QuantizeLinear(copy, fine, zero)
            y = DequantizeLinear(r, fine, zero) }}""")
    result, fixed = fix(model, "--target", target, status=None)
    assert result.status == 0 or target == "tvm"
    inputs = runtime.noise(model)
    np.testing.assert_array_equal(runtime.run(fixed, inputs), runtime.run(model, inputs))
