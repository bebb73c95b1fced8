"""Tables that the graph computes, in low precision, after other tools, and on the longest axes."""

import itertools

import numpy as np
import onnx
import pytest

from tests.conformance import precision
from tests.support import next_tools, nodes, oracle, runtime
from tests.support.dynamic import Dynamic
from tests.support.oracle import Node
from tests.support.shared import needs_corpus
from tests.support.slow import slow
from tests.support.text_models import image, model_text, operators_of
from tests.support.worker import Refused, Worker

NO_RESIZE = ("--target", "no-resize")
COORDINATES = "coordinate_transformation_mode"
FLOOR = {COORDINATES: "asymmetric", "nearest_mode": "floor"}
CROP = {COORDINATES: "tf_crop_and_resize", "extrapolation_value": 0.5}
# The attributes, the scale of the width, and the ends of its roi.
KINDS = {
    "nearest": (FLOOR, 1.7, None),
    "linear": ({"mode": "linear"}, 1.1, None),
    "align_corners": ({"mode": "linear", COORDINATES: "align_corners"}, 2, None),
    "symmetric": ({"mode": "linear", COORDINATES: "half_pixel_symmetric"}, 0.7, None),
    "cubic": ({"mode": "cubic", COORDINATES: "align_corners"}, 1.5, None),
    "exclude_outside": ({"mode": "cubic", "exclude_outside": 1}, 1.3, None),
    "antialias": ({"mode": "linear", "antialias": 1}, 0.3, None),
    "antialiased cubic": (
        {"mode": "cubic", "antialias": 1, COORDINATES: "align_corners"},
        0.4,
        None,
    ),
    "crop": (CROP | {"mode": "linear"}, 0.6, (-0.1, 0.9)),
    "crop by no plain fraction": (CROP | {"mode": "linear"}, 1.25, (1.0123, 0.1234)),
    "nearest crop by no plain fraction": (CROP, 0.6, (0.0317, 0.7771)),
}
TOLERANCES = {
    # It clips a cubic's overshoot to the largest in its one small sample.
    "quantizer": 0.05,
    "float16 (onnxruntime)": 3e-3,
    "float16 (onnxconverter-common)": 3e-3,
    "bfloat16 (simulated)": 0.02,
}


def node_at(kind, width, opset=19, by_sizes=False):
    attributes, scale, ends = KINDS[kind]
    roi = ends and [0, 0, 0, ends[0], 1, 1, 1, ends[1]]
    node = Node([1, 2, 3, width], opset, [1, 1, 1, scale], None, roi, attributes, dynamic=(3,))
    if by_sizes:
        node.scales, node.sizes = None, [1, 2, 3, int(width * scale)]
    return node


def run_of(kind, width, by_sizes):
    node = node_at(kind, width, by_sizes=by_sizes)
    inputs = {"x": nodes.data_for(node)} | ({"sizes": np.int64(node.sizes)} if by_sizes else {})
    return inputs, [oracle.resize(node, inputs["x"])]


def computed(kind, by_sizes, fix):
    node = node_at(kind, 224, by_sizes=by_sizes)
    model = Dynamic(node, "sizes input" if by_sizes else "scales", [3]).model()
    return fix(model, *NO_RESIZE, "--select", "computed-gather")[1]


@pytest.mark.parametrize(("kind", "by_sizes"), itertools.product(KINDS, [False, True]))
def test_table_survives_each_later_tool(kind, by_sizes, fix, tmp_path):
    fixed = computed(kind, by_sizes, fix)
    runs = [run_of(kind, width, by_sizes) for width in (224, 1919)]
    tools = next_tools.LOWERING | {"onnxslim": next_tools.slimmed}
    for name, tool in tools.items():
        later = next_tools.apply(tool, fixed, tmp_path / "later.onnx", runs[0][0])
        for inputs, expected in runs:
            error = next_tools.error_of(runtime.run(later, inputs), expected)
            assert error <= TOLERANCES.get(name, 1e-5), name


@pytest.mark.parametrize("kind", KINDS)
def test_no_float_grows_with_the_width(kind, fix):
    model = onnx.shape_inference.infer_shapes(onnx.load(computed(kind, True, fix)))
    floats = [v for v in model.graph.value_info if v.type.tensor_type.elem_type == 1]
    model.graph.output.extend(floats)
    inputs = {"x": image(1, 2, 3, 70_001)}
    for sizes in ([1, 2, 3, 33], [1, 2, 3, 100_003]):
        values = runtime.run(model, inputs | {"sizes": np.int64(sizes)}, optimize=False)
        assert max(np.abs(each).max() for each in values) <= 256


def test_flat_region_keeps_its_value_at_a_size_that_the_quantizer_never_saw(fix, tmp_path):
    """At twice the size the weights are 1/4 and 3/4, and a quantizer clips all others to those."""
    fixed = computed("linear", True, fix)
    data = image(1, 2, 3, 100)
    data[..., 50:] = 1
    later = tmp_path / "later.onnx"
    next_tools.apply(
        next_tools.quantized, fixed, later, {"x": data, "sizes": np.int64([1, 2, 3, 200])}
    )
    (output,) = runtime.run(later, {"x": data, "sizes": np.int64([1, 2, 3, 199])})
    np.testing.assert_allclose(output[..., 102:], 1, atol=0.01)


@pytest.mark.parametrize("converter", [name for name in next_tools.LOWERING if "(onnx" in name])
@pytest.mark.parametrize("width", ["w", "9"])
def test_weights_in_a_function_follow_a_float16_caller(converter, width, fix, tmp_path):
    text = f"""<ir_version: 9, opset_import: ["": 17, "local": 1]>
        g (float[1,2,3,{width}] x) => (float[1,2,?,?] y) {{ a = Relu(x) y = local.up(a) }}
        <domain: "local", opset_import: ["": 17]> up (a) => (b) {{
          s = Constant<value = float[4] {{1, 1, 2, 1.7}}>()
          b = Resize<mode = "linear", {COORDINATES} = "align_corners">(a, "", s) }}"""
    _, fixed = fix(text, *NO_RESIZE)
    inputs = {"x": image(1, 2, 3, 9)}
    later = next_tools.apply(next_tools.LOWERING[converter], fixed, tmp_path / "later.onnx", inputs)
    expected = runtime.run(tmp_path / "model.onnx", inputs)
    assert next_tools.error_of(runtime.run(later, inputs), expected) < 3e-3


@pytest.mark.parametrize("kind", KINDS)
def test_openvino_computes_a_table_whose_shape_was_pinned_afterwards(kind, fix, tmp_path):
    """It then evaluates the table while it optimizes, as it does after reshape()."""
    model = onnx.load(computed(kind, False, fix))
    inputs, expected = run_of(kind, 131, False)
    dimensions = model.graph.input[0].type.tensor_type.shape.dim
    for dimension, length in zip(dimensions, inputs["x"].shape, strict=True):
        dimension.dim_value = length
    onnx.save(model, tmp_path / "pinned.onnx")
    with Worker("openvino", "openvino") as openvino:
        assert next_tools.error_of(openvino.run(tmp_path / "pinned.onnx", inputs), expected) < 1e-5


@pytest.mark.parametrize("attributes", ['mode = "cubic"', 'mode = "cubic", antialias = 1'])
def test_table_in_a_branch_survives_the_float16_converter(attributes, fix, tmp_path):
    body = f"""y = If(c) <
        then_branch = t () => (float[1,2,?,?] p) {{ p = Resize<{attributes}>(x, "", s) }},
        else_branch = e () => (float[1,2,?,?] q) {{ q = Relu(x) }}>"""
    text = model_text("float[1,2,h,w] x, bool c", body, "float[4] s = {1, 1, 0.7, 1.3}")
    _, fixed = fix(text, *NO_RESIZE)
    inputs = {"x": image(1, 2, 11, 9), "c": np.array(True)}
    later = tmp_path / "later.onnx"
    next_tools.apply(next_tools.float16_by_onnxruntime, fixed, later, inputs)
    assert next_tools.error_of(runtime.run(later, inputs), runtime.run(fixed, inputs)) < 3e-3


def test_tract_runs_two_tables_that_read_one_dimension(fix):
    body = """u = Resize<mode = "linear">(x, "", s) a = Shape<end = 2>(u) b = Shape<start = 2>(x)
        c = Concat<axis = 0>(a, b) y = Resize<mode = "linear">(u, "", "", c)"""
    text = model_text("float[1,3,h,w] x", body, "float[4] s = {1, 1, 0.7, 0.7}")
    _, fixed = fix(text, "--target", "tract")
    inputs = {"x": image(1, 3, 37, 53)}
    with Worker("tract", "tract") as tract:
        assert next_tools.error_of(tract.run(fixed, inputs), runtime.run(fixed, inputs)) < 1e-5


def test_scale_that_is_an_input_is_reported_where_precision_is_low(fix):
    text = model_text("float[1,2,h,w] x, float[4] s", 'y = Resize<mode = "linear">(x, "", s)')
    result, _ = fix(text, *NO_RESIZE)
    assert "its coordinates are float32" in result.stdout
    result, fixed = fix(text, "--target", "openvino,no-resize", status=1)
    assert "--input-value" in result.stdout
    assert operators_of(fixed) == {"Resize"}


def signal_model(attributes):
    written = ", ".join(f'{name} = "{value}"' for name, value in attributes.items())
    return model_text(
        "float[1,1,t] x, float[1,1,u] like",
        f's = Shape(like) y = Resize<{written}>(x, "", "", s)',
        output="float[1,1,?]",
    )


def signal(inputs, outputs):
    data = np.arange(inputs, dtype=np.float32).reshape(1, 1, -1)
    return {"x": data, "like": np.zeros((1, 1, outputs), np.float32)}


@pytest.mark.parametrize(
    ("backend", "target"),
    [
        ("test:ort", "no-resize"),
        ("tract:tract", "no-resize"),
        ("tract:tract", "tract"),
        ("mnn:mnn", "no-resize"),
        ("mnn:mnn", "mnn,no-resize"),
        ("openvino:openvino", "no-resize"),
        ("openvino:openvino", "openvino,no-resize"),
        ("opencv-5:opencv", "opencv@5,no-resize"),
        slow("tvm:tvm", "no-resize"),
    ],
)
def test_longest_axis_is_exact_and_a_longer_one_fails(backend, target, fix):
    _, fixed = fix(signal_model({"nearest_mode": "round_prefer_ceil"}), "--target", target)
    with Worker(*backend.split(":")) as worker:
        worker.default_settings = True
        for inputs, outputs in [(3_999_971, 4_000_000), (4_000_000, 1_333_337)]:
            # The low digits of each index, which bfloat16 holds too.
            given = signal(inputs, outputs)
            given["x"] %= 251
            expected = (2 * np.arange(outputs) + 1) * inputs // (2 * outputs) % 251
            np.testing.assert_array_equal(worker.run(fixed, given)[0][0, 0], expected)
        for inputs, outputs in [(4_000_001, 5), (5, 4_000_001)]:
            with pytest.raises(Refused):
                worker.run(fixed, signal(inputs, outputs))


def test_tract_loads_a_table_after_onnxslim(fix, tmp_path):
    node = node_at("align_corners", 20)
    node.scales[3] = 1.5
    _, fixed = fix(nodes.model_of(node, dynamic=[3]), "--target", "tract")
    inputs = {"x": nodes.data_for(node)}
    later = next_tools.apply(next_tools.slimmed, fixed, tmp_path / "later.onnx", inputs)
    with Worker("tract", "tract") as tract:
        assert nodes.agrees(tract.run(later, inputs)[0], oracle.resize(node, inputs["x"]))


def test_error_on_a_long_axis_names_the_limit(fix):
    result, fixed = fix(signal_model(FLOOR), *NO_RESIZE)
    assert "the run fails on an axis longer than 4000000" in result.stdout
    with pytest.raises(Exception, match="fails_if_axis_is_longer_than_4000000"):
        runtime.run(fixed, signal(4_000_001, 5))


def test_whole_factor_goes_further(fix):
    node = Node([1, 1, 0], 19, [1, 1, 256], attributes=FLOOR)
    _, fixed = fix(nodes.model_of(node, dynamic=[2]), *NO_RESIZE)
    data = image(1, 1, 20_000)
    np.testing.assert_array_equal(runtime.run(fixed, {"x": data})[0], data.repeat(256, 2))


@needs_corpus
@pytest.mark.parametrize("name", ["antialias_dynamo", "unet_functions", "vocoder", "burn-onnx"])
def test_corpus_model_is_about_as_good_in_low_precision(name):
    counts, failures = precision.sweep(lambda entry: name in entry["file"])
    assert failures == []
    assert all(tally["about as good"] > 0 for tally in counts.values())
