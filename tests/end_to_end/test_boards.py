"""Rockchip's toolkit and onnx2tf."""

import numpy as np
import onnx
import pytest

from tests.conformance.backends import backend_named
from tests.conformance.suite import run_suite
from tests.support import nodes, oracle, runtime
from tests.support.oracle import Node
from tests.support.text_models import operators_of
from tests.support.tool import run_tool
from tests.support.worker import Worker

pytestmark = pytest.mark.slow

LITERT = backend_named("litert-2.6")
FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}


@pytest.fixture(scope="module")
def litert():
    with Worker(LITERT.environment, LITERT.worker) as worker:
        yield worker


@pytest.mark.parametrize("name", ["litert-2.6", "rknn-rk3588", "rknn-rv1106"])
def test_conformance_sample(name):
    tally = run_suite(backend_named(name), static=12, dynamic=3, seed=100)
    assert tally.failures == []
    assert tally.counts["right after"] > 0


def is_right_on(litert, path, node):
    data = nodes.data_for(node)
    expected = oracle.resize(node, data)
    return nodes.agrees(LITERT.laid_out(litert.run(path, {"x": data})[0], expected), expected)


@pytest.mark.parametrize("attributes", [{"mode": "nearest", **FLOOR}, {"mode": "linear"}])
def test_no_resize_alone_suits_onnx2tf_on_dynamic_lengths(attributes, fix, litert):
    node = Node([1, 3, 5, 7], 13, scales=[1, 1, 2, 2], attributes=attributes)
    model = nodes.model_of(node, dynamic=(2, 3))
    _, fixed = fix(model, "--target", "no-resize")
    for node.shape in ([1, 3, 5, 7], [1, 3, 8, 6]):
        assert is_right_on(litert, fixed, node)
    _, fixed = fix(model, "--target", "no-resize", "--select", "conv-transpose")
    assert "ConvTranspose" in operators_of(fixed)


def test_length_that_onnx2tf_rounds_up_between_convolutions(fix, litert):
    attributes = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    node = Node([1, 4, 17, 18], 13, scales=[1, 1, 0.7, 0.7], attributes=attributes)
    _, fixed = fix(nodes.between_convolutions(nodes.model_of(node), node), "--target", "litert")
    assert "Resize" in operators_of(fixed)
    assert is_right_on(litert, fixed, node)


def test_large_head_stays_on_the_rk3588_and_is_reported_for_the_rv1106(fix, tmp_path):
    attributes = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    node = Node([1, 21, 128, 128], 13, sizes=[1, 21, 512, 512], attributes=attributes)
    _, fixed = fix(nodes.model_of(node), "--target", "rknn@3588")
    with Worker("rknn", "rk3588") as worker:
        worker.run(fixed, {"x": nodes.data_for(node)})
    result = run_tool(tmp_path / "model.onnx", "-o", fixed, "--target", "rknn@1106")
    assert (result.status, result.rules) == (1, ["target-falls-back"])


# On the second, the compiler would hang at a Reshape.
@pytest.mark.parametrize("shape", [[1, 2, 4, 5, 6], [2, 3, 10, 1, 1]])
def test_what_cannot_stay_on_the_npu_is_reported_and_builds(shape, tmp_path):
    node = Node(shape, 13, scales=[1, 1, 1.5, 1, 1], attributes={"mode": "nearest"})
    onnx.save(nodes.model_of(node), tmp_path / "model.onnx")
    result = run_tool(tmp_path / "model.onnx", "-o", tmp_path / "fixed.onnx", "--target", "rknn")
    assert (result.status, result.rules[-2:]) == (1, ["target-refuses", "target-falls-back"])
    inputs = {"x": nodes.data_for(node)}
    with Worker("rknn", "rk3588") as worker:
        worker.cpu_fallback = True
        worker.run(tmp_path / "fixed.onnx", inputs)
    (output,) = runtime.run(tmp_path / "fixed.onnx", inputs)
    assert np.array_equal(output, oracle.resize(node, inputs["x"]))
