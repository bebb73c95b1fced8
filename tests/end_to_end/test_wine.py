"""DirectML, on a software GPU under Wine, and XNNPACK, in Debian's ONNX Runtime."""

import os
import shutil
import subprocess

import numpy as np
import onnx
import pytest

from tests.conformance.backends import backend_named
from tests.conformance.suite import run_suite
from tests.support import nodes, oracle, runtime
from tests.support.text_models import image, model_text
from tests.support.worker import Refused, Worker


def can_make_tree():
    return (
        os.geteuid() == 0
        and all(map(shutil.which, ["apt-get", "micromamba", "unshare"]))
        and subprocess.run(["unshare", "--mount", "--net", "true"], check=False).returncode == 0
    )


pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not can_make_tree(), reason="the Wine tree needs root, namespaces, apt-get and micromamba"
    ),
]


@pytest.mark.parametrize("name", ["directml-1.24", "xnnpack-1.21"])
def test_conformance_sample(name):
    tally = run_suite(backend_named(name), static=50, dynamic=4, seed=100, unusual=7)
    assert (tally.failures, tally.counts["right after"]) == ([], 50)


def test_error_80070057_and_its_cures(fix, tmp_path):
    body = """y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(
        x, , s)"""
    text = model_text("float[1,3,h,w] x", body, "float[4] s = {1,1,2,2}", opset=13)
    model = onnx.parser.parse_model(text)
    # ONNX Runtime 1.13 reads no later one.
    model.ir_version = 8
    inputs = {"x": image(1, 3, 5, 7)}
    expected = inputs["x"].repeat(2, 2).repeat(2, 3)

    with Worker("directml-dll-1.8", "directml") as old:
        result, noted = fix(model, "--target", "directml")
        assert "80070057" in result.stdout
        assert "--input-shape" not in result.stdout
        with pytest.raises(Refused, match="80070057"):
            old.run(noted, inputs)
        _, pinned = fix(model, "--target", "directml", "--input-shape", "x:1,3,5,7")
        with pytest.raises(Refused, match="80070057"):
            old.run(pinned, inputs)
        _, cured = fix(model, "--target", "directml,no-resize")
        np.testing.assert_array_equal(old.run(cured, inputs)[0], expected)

    with Worker("directml", "directml") as matching:
        np.testing.assert_array_equal(matching.run(tmp_path / "model.onnx", inputs)[0], expected)


@pytest.mark.parametrize("scales", ["1,1,2,2", "1,1,1.5,2", "1,1,0.5,0.5", "1,1,0.6,1.7"])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_opset_10_works_on_xnnpack_afterwards(mode, scales, fix):
    body = f'y = Resize<mode = "{mode}">(x, s)'
    text = model_text("float[1,2,8,7] x", body, f"float[4] s = {{{scales}}}", opset=10)
    inputs = {"x": image(1, 2, 8, 7)}
    result, fixed = fix(text, "--target", "xnnpack")
    with Worker("xnnpack", "xnnpack") as xnnpack:
        xnnpack.cpu_fallback = "target-falls-back" in result.rules
        (y,) = xnnpack.run(fixed, inputs)
    np.testing.assert_allclose(y, runtime.run(onnx.parser.parse_model(text), inputs)[0], atol=1e-5)


@pytest.mark.parametrize(
    ("attributes", "dtype", "quantization"),
    [
        ({"mode": "linear"}, np.float16, None),
        ({"mode": "cubic", "antialias": 1}, np.int32, None),
        ({"mode": "cubic"}, np.float32, nodes.Quantization(np.uint8)),
    ],
    ids=["float16", "int32", "quantized"],
)
def test_other_types_run_on_xnnpack_afterwards(attributes, dtype, quantization, fix):
    node = oracle.Node([1, 3, 64, 64], 19, [1, 1, 0.5, 0.5], attributes=attributes)
    top = 100 if dtype is np.int32 else 1
    x = (nodes.data_for(node) * top).astype(dtype)
    _, fixed = fix(nodes.model_of(node, dtype, quantization=quantization), "--target", "xnnpack")
    with Worker("xnnpack", "xnnpack") as xnnpack:
        xnnpack.cpu_fallback = True
        (y,) = xnnpack.run(fixed, {"x": x})
    np.testing.assert_allclose(y, oracle.resize(node, x), atol=0.01 * top)
