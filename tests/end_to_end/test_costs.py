"""Plans that are chosen by their cost, on tensors large enough for that: --faster, bands, and what
a finding says of a slow or heavy fix. How fast they are is for the benchmarks."""

import numpy as np
import onnx
import pytest

from tests.conformance.backends import TIMED, backend_named
from tests.support import nodes, oracle, runtime
from tests.support.oracle import Node
from tests.support.text_models import image, model_text, operators_of
from tests.support.worker import Worker

FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
CUBIC = Node([1, 3, 90, 160], 19, [1, 1, 2, 2], attributes={"mode": "cubic"})
LINEAR = Node([1, 32, 40, 40], 19, [1, 1, 2, 2], attributes={"mode": "linear"})
NEAREST = Node([1, 128, 40, 40], 19, [1, 1, 2, 2], attributes={"mode": "nearest", **FLOOR})
LARGE = [
    CUBIC,
    LINEAR,
    NEAREST,
    Node([1, 3, 200, 700], 13, sizes=[1, 3, 64, 96], attributes={"mode": "linear"}),
    Node([2, 3, 150, 97], 13, sizes=[2, 3, 80, 130], attributes={"mode": "nearest"}),
    Node([1, 3, 256, 200], 18, [1, 1, 0.25, 0.25], attributes={"mode": "cubic", "antialias": 1}),
    Node([1, 60, 50, 8], 13, [1, 2, 2, 1], attributes={"mode": "linear"}),
    Node([1, 8, 3000], 13, [1, 1, 2.5], attributes={"mode": "linear"}),
]


def assert_right(fixed, node, run=runtime.run):
    x = nodes.data_for(node)
    np.testing.assert_allclose(run(fixed, {"x": x})[0], oracle.resize(node, x), atol=1e-4)


@pytest.mark.parametrize("name", TIMED)
def test_cheapest_plan_is_right_on_its_backend(name, fix):
    backend, right = backend_named(name), 0
    with Worker(backend.environment, backend.worker) as worker:
        for node in LARGE:
            flags = ["--target", f"{backend.target},no-resize"]
            result, fixed = fix(nodes.model_of(node), *flags, status=None)
            if result.status == 0:
                assert_right(fixed, node, worker.run)
                right += 1
    assert right >= backend.least_right * len(LARGE)


def test_without_the_flag_a_note_names_the_gain(fix):
    result, fixed = fix(nodes.model_of(CUBIC), "--target", "ort-cpu")
    assert "note[RF512 slow-resize]" in result.stdout
    assert "pass '--faster'" in result.stdout
    assert "Resize" in operators_of(fixed)


def test_faster_replaces_a_slow_resize(fix):
    result, fixed = fix(nodes.model_of(CUBIC), "--target", "ort-cpu", "--faster", "--verify")
    assert "Resize" not in operators_of(fixed)
    assert "an infinity or NaN" in result.stdout
    assert_right(fixed, CUBIC)


def test_faster_keeps_a_dynamic_model_dynamic(fix):
    _, fixed = fix(nodes.model_of(CUBIC, dynamic=(0, 2, 3)), "--target", "ort-cpu", "--faster")
    assert "Resize" not in operators_of(fixed)
    for shape in ([1, 3, 9, 16], [2, 3, 5, 1]):
        assert_right(fixed, Node(shape, 19, CUBIC.scales, attributes=CUBIC.attributes))


def test_faster_keeps_an_empty_batch_running(fix):
    _, fixed = fix(nodes.model_of(CUBIC, dynamic=(0,)), "--target", "ort-cpu", "--faster")
    assert "Resize" not in operators_of(fixed)
    assert runtime.run(fixed, {"x": image(0, 3, 90, 160)})[0].shape == (0, 3, 180, 320)


def test_loop_that_declares_only_its_first_shape_stays_right(fix):
    body = """y = Loop(twice, , x) <body = pass (int64 i, bool go, float[1,3,64,64] v)
        => (bool on, float[] w) {
        on = Identity(go)
        w = Resize<mode = "cubic">(v, , s) }>"""
    text = model_text("float[1,3,64,64] x", body, "float[4] s = {1,1,2,2}, int64 twice = {2}")
    _, fixed = fix(text, "--target", "ort-cpu", "--faster")
    assert b"Resize" not in fixed.read_bytes()
    inputs = {"x": image(1, 3, 64, 64)}
    (expected,) = runtime.run(onnx.parser.parse_model(text), inputs)
    np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, atol=1e-4)


def test_faster_says_why_sizes_never_keeps_a_node(fix):
    result, fixed = fix(
        nodes.model_of(CUBIC), "--target", "ort-cpu", "--faster", "--sizes", "never"
    )
    assert "which '--sizes=never' forbids" in result.stdout
    assert "Resize" in operators_of(fixed)


def test_help_names_the_release_that_has_a_form(fix):
    result, _ = fix(nodes.model_of(CUBIC, np.float16), "--target", "coreml", status=1)
    assert "--target coreml@6" in result.stdout
    fix(nodes.model_of(CUBIC, np.float16), "--target", "coreml@6")


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        (nodes.model_of(NEAREST), []),
        (nodes.between_convolutions(nodes.model_of(LINEAR), LINEAR), []),
        (nodes.model_of(CUBIC, quantization=nodes.Quantization(np.uint8)), ["--qdq", "keep"]),
        (nodes.model_of(CUBIC), ["--ignore", "slow-resize"]),
        (nodes.model_of(Node([1, 19, 64, 64], 19, [1, 1, 8, 8], attributes=LINEAR.attributes)), []),
        (
            nodes.model_of(Node([1, 21, 32, 32], 19, [1, 1, 16, 16], attributes=LINEAR.attributes)),
            [],
        ),
    ],
    ids=["nearest", "between convolutions", "quantized", "ignored", "by 8", "by 16"],
)
def test_faster_leaves_alone(model, flags, fix):
    result, fixed = fix(model, "--target", "ort-cpu", "--faster", *flags)
    assert "slow-resize" not in result.rules
    assert "Resize" in operators_of(fixed)


@pytest.mark.parametrize("target", ["generic", "directml"])
def test_faster_says_when_a_target_was_not_timed(target, fix):
    result, fixed = fix(nodes.model_of(LINEAR), "--target", target, "--faster")
    assert "'--faster' does nothing" in result.stdout
    assert "Resize" in operators_of(fixed)


def test_finding_says_that_its_fix_is_slow(fix):
    assert (
        "times as long as a Resize"
        in fix(nodes.model_of(NEAREST), "--target", "no-resize")[0].stdout
    )
    assert "slower" not in fix(nodes.model_of(CUBIC), "--target", "ort-cpu,no-resize")[0].stdout


def test_finding_says_that_its_fix_is_heavy(fix):
    node = Node([1, 2, 100_000], 13, [1, 1, 1.7], attributes={"mode": "linear"})
    result, fixed = fix(nodes.model_of(node), "--target", "qnn-gpu")
    assert f"adds {fixed.stat().st_size / 1024:.0f}"[:-1] in result.stdout


@pytest.mark.parametrize("target", ["ort-cpu", "openvino", "opencv", "ncnn"])
def test_a_pick_never_spreads_an_infinity(target, fix):
    for node in (NEAREST, LARGE[4]):
        _, fixed = fix(nodes.model_of(node), "--target", f"{target},no-resize")
        x = nodes.data_for(node)
        x[0, 0, 7, 7] = np.inf
        expected = runtime.run(nodes.model_of(node), {"x": x})
        np.testing.assert_array_equal(runtime.run(fixed, {"x": x})[0], expected[0])


def test_xnnpack_leaves_a_node_to_the_cpu_with_a_note(fix):
    result, fixed = fix(nodes.model_of(NEAREST), "--target", "xnnpack")
    assert "note[RF502 target-falls-back]" in result.stdout
    assert operators_of(fixed) == {"Resize"}


def test_a_node_stays_where_nothing_else_would_stay_on_the_device(fix):
    model = nodes.model_of(NEAREST, np.int32)
    result, fixed = fix(model, "--target", "nnapi", "--sizes", "never", status=1)
    assert "warning[RF502 target-falls-back]" in result.stdout
    assert onnx.load(fixed) == model
