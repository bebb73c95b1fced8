"""Dimensions that a model computes, and Identities of weights."""

import numpy as np
import onnx
import pytest
from onnxruntime.quantization import CalibrationDataReader, quantize
from onnxruntime.quantization.execution_providers.qnn import get_qnn_qdq_config

from tests.support import runtime, shared
from tests.support.text_models import image, model_text, operators_of
from tests.support.worker import Worker

CONSTANTS = """float[4] twice = {1, 1, 2, 2}, int64[1] one = {1}, int64[1] rest = {-1},
    int64[1] two = {2}, int64[1] three = {3}, float[8] bias = {1, 2, 3, 4, 5, 6, 7, 8}"""
INPUTS = {"x": image(1, 3, 4, 4)}


def flattening(height, shape="1,3,4,4", resizes=True):
    """A model that makes rows of its image, with the height that these nodes compute from `h`."""
    first = 'big = Resize<mode = "nearest">(x, "", twice)' if resizes else "big = Relu(x)"
    body = f"""{first} s = Shape(big) h = Slice(s, two, three) {height}
        list = Concat<axis = 0>(one, rest, n) rows = Reshape(big, list) y = Relu(rows)"""
    return onnx.parser.parse_model(model_text(f"float[{shape}] x", body, CONSTANTS, "float[?,?,?]"))


def assert_same(model, fixed):
    np.testing.assert_array_equal(runtime.run(fixed, INPUTS)[0], runtime.run(model, INPUTS)[0])


@pytest.mark.parametrize(
    ("shape", "flags"),
    [("1,3,4,4", ["--target", "qnn-htp"]), ("n,3,?,?", ["--input-shape", "x:1,3,4,4"])],
)
def test_every_chain_is_folded_for_a_static_shape(fix, shape, flags):
    model = flattening("n = Identity(h)", shape)
    result, fixed = fix(model, *flags)
    assert "note[RF204" in result.stdout
    assert not operators_of(fixed) & {"Shape", "Slice", "Concat", "Identity"}
    assert_same(model, fixed)


@pytest.mark.parametrize("target", ["generic", "opencv", "openvino"])
def test_chain_that_works_keeps_the_model_free_of_its_shape(fix, target):
    assert "Shape" in operators_of(fix(flattening("n = Identity(h)"), "--target", target)[1])


def test_model_that_does_not_resample_is_left_alone(fix):
    model = flattening("n = Identity(h)", resizes=False)
    assert onnx.load(fix(model, "--target", "qnn-htp")[1]) == model


@pytest.mark.parametrize(
    "height",
    [
        "n = ReduceProd(h)",
        "m = Neg(h) n = Neg(m)",
        "n = Shape<start = 2, end = 3>(big)",
        "e = Slice(s, one, one) n = Concat<axis = 0>(e, h)",
    ],
)
def test_chain_that_opencv_fails_on_is_a_fault(fix, height):
    model = flattening(height)
    result, fixed = fix(model, "--target", "opencv@4")
    assert "error[RF204" in result.stdout
    assert "accepts only the input shape" in result.stdout
    with Worker("opencv-4", "opencv") as opencv:
        np.testing.assert_array_equal(opencv.run(fixed, INPUTS)[0], runtime.run(model, INPUTS)[0])


def test_identity_of_weights_goes_and_the_weights_stay_one_tensor(fix):
    body = """big = Resize<mode = "nearest">(x, "", twice) copy = Identity(bias)
        sum = Add(big, copy) y = Mul(sum, bias)"""
    model = onnx.parser.parse_model(model_text("float[1,3,4,4] x", body, CONSTANTS))
    _, fixed = fix(model, "--target", "opencv@4")
    assert "Identity" not in operators_of(fixed)
    assert sum(each.dims == [8] for each in onnx.load(fixed).graph.initializer) == 1
    with Worker("opencv-4", "opencv") as opencv:
        np.testing.assert_allclose(opencv.run(fixed, INPUTS)[0], runtime.run(model, INPUTS)[0])


def test_dimension_that_quantization_rounds_down_is_restored(fix):
    height = """f = Cast<to = 1>(h) scale = Constant<value = float {0.7}>()
        q = QuantizeLinear(f, scale) d = DequantizeLinear(q, scale) n = Cast<to = 7>(d)"""
    damaged = flattening(height)
    assert runtime.try_run(damaged, INPUTS) is None
    result, fixed = fix(damaged, "--target", "qnn-htp")
    assert "come out as [7]" in result.stdout
    assert_same(flattening("n = Identity(h)"), fixed)


@pytest.mark.skipif(not shared.ZOO.is_dir(), reason="../shared/zoo is absent")
def test_qnn_recipe_takes_dinov2_to_the_npu(fix, tmp_path):
    (x,), (y,) = (
        np.load(shared.ZOO / f"dinov2.{kind}.npz").values() for kind in ("inputs", "outputs")
    )

    class Samples(CalibrationDataReader):
        left = iter([{"x": x}])

        def get_next(self):
            return next(self.left, None)

    prepared = fix(shared.ZOO / "dinov2.torchscript.onnx")[1].rename(tmp_path / "prepared.onnx")
    quantize(prepared, tmp_path / "quantized.onnx", get_qnn_qdq_config(prepared, Samples()))
    _, fixed = fix(tmp_path / "quantized.onnx", "--target", "qnn-htp")
    assert not operators_of(fixed) & {"Shape", "Pow", "Resize", "ConstantOfShape", "Identity"}
    with Worker("qnn", "qnn_htp") as npu:
        # The NPU has no Erf.
        npu.cpu_fallback = True
        np.testing.assert_allclose(npu.run(fixed, {"x": x})[0], y, atol=0.04 * np.abs(y).max())
