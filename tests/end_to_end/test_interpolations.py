"""Interpolation that is written without a Resize."""

import os
import subprocess

import numpy as np
import onnx
import pytest

from tests.conformance import zoo
from tests.conformance.backends import backend_named
from tests.conformance.context import Trial
from tests.conformance.runners import spoiled
from tests.support import runtime, shared
from tests.support.text_models import image, model_text, operators_of
from tests.support.tool import ROOT, python_of, run_tool
from tests.support.worker import Worker

VARIABLES = os.environ | {"ONNX_RESIZE_FIX_RUNTIME": str(runtime.LIBRARY)}
INDICES = "int64[3] low = {0, 2, 4}, int64[3] high = {1, 3, 5}"
TAPS = "a = Gather<axis = 3>(x, low) b = Gather<axis = 3>(x, high)"
HALVED = f"{TAPS} c = Add(a, b) y = Mul(c, half)"


def chain(body, constants, shape="1,2,4,6"):
    return onnx.parser.parse_model(model_text(f"float[{shape}] x", body, constants))


def assert_same(model, fixed, shape=(1, 2, 4, 6)):
    inputs = {"x": image(*shape)}
    np.testing.assert_allclose(
        runtime.run(fixed, inputs)[0], runtime.run(model, inputs)[0], atol=1e-6
    )


@pytest.mark.parametrize(
    ("body", "constants"),
    [
        (HALVED, f"{INDICES}, float half = {{0.5}}"),
        (f"{TAPS} d = Sub(b, a) e = Div(d, two) y = Add(e, a)", f"{INDICES}, float two = {{2}}"),
        (
            "a = Gather<axis = 3>(x, pairs) y = ReduceMean<keepdims = 0>(a, last)",
            "int64[3,2] pairs = {0, 1, 2, 3, -2, -1}, int64[1] last = {-1}",
        ),
    ],
)
def test_same_table_in_other_operators_becomes_the_same_resize(fix, body, constants):
    model = chain(body, constants)
    result, fixed = fix(model, "--target", "ncnn")
    assert "without a Resize" in result.stdout
    assert operators_of(fixed) == {"Resize"}
    assert_same(model, fixed)


def test_dynamic_batch_stays_dynamic(fix):
    model = chain(HALVED, f"{INDICES}, float half = {{0.5}}", "n,2,4,6")
    assert_same(model, fix(model, "--target", "ncnn")[1], (3, 2, 4, 6))


@pytest.mark.parametrize(
    "weights",
    [
        # They differ by channel, do not add up to 1, or differ in one place of the image.
        "float[2,1,1] p = {0.5, 0.25}, float[2,1,1] q = {0.5, 0.75}",
        "float p = {0.5}, float q = {0.6}",
        f"float[4,3] p = {{{'0.5,' * 11} 0.4}}, float[4,3] q = {{{'0.5,' * 11} 0.6}}",
    ],
)
def test_chain_that_is_no_product_of_tables_keeps_its_arithmetic(fix, weights):
    model = chain(f"{TAPS} c = Mul(a, p) d = Mul(b, q) y = Add(c, d)", f"{INDICES}, {weights}")
    _, fixed = fix(model, "--target", "ncnn")
    assert {"Mul", "Add"} <= operators_of(fixed)
    assert_same(model, fixed)


def test_choice_of_channels_is_no_interpolation(fix):
    model = chain("y = Gather<axis = 1>(x, order)", "int64[2] order = {1, 0}")
    assert fix(model, "--target", "ncnn")[0].rules == []


def test_tensor_inside_a_chain_keeps_its_other_readers(fix):
    body = f"{TAPS} c = Add(a, b) d = Mul(c, half) e = Sin(c) y = Sub(d, e)"
    model = chain(body, f"{INDICES}, float half = {{0.5}}")
    _, fixed = fix(model, "--target", "ncnn")
    assert "Gather" not in operators_of(fixed)
    assert_same(model, fixed)


def test_runner_and_verify_try_it_alone(tmp_path):
    model = chain(HALVED, f"{INDICES}, float half = {{0.5}}")
    onnx.save(model, tmp_path / "model.onnx")
    result = run_tool(
        *(tmp_path / "model.onnx", "-o", tmp_path / "fixed.onnx", "--verify"),
        *spoiled("refuses=Gather").flags,
        variables=VARIABLES,
    )
    assert (result.status, "1 node alone" in result.stdout) == (0, True), result.stdout
    assert "Gather" not in operators_of(tmp_path / "fixed.onnx")
    assert_same(model, tmp_path / "fixed.onnx")


@pytest.mark.skipif(not shared.ZOO.is_dir(), reason="../shared/zoo is absent")
@pytest.mark.parametrize("name", ["opencv-4.13", "ncnn-20261020", "qnn-htp-float"])
def test_zoo_models_that_resample_in_other_ways(name):
    backend = backend_named(name)
    wanted = ("modes.", "pspnet_odd.", "rife.", "roihead.dynamo", "stn.torchscript")
    with Worker(backend.environment, backend.worker) as worker:
        trial = Trial(backend, worker)
        for path, inputs, expected in zoo.models():
            if path.name.startswith(wanted):
                assert run_tool(path, "-o", trial.fixed, "--target", backend.target).status == 0
                assert trial.fault_of(trial.fixed, inputs, expected) is None, path.name


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2.9", "2.14"])
def test_exports_of_pytorch(version, tmp_path):
    command = [python_of(f"pytorch-{version}"), "-m", "tests.frameworks.chains", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    exports = sorted(tmp_path.glob("*.onnx"))
    assert len(exports) == 12
    for name in ("no-resize", "opencv-4.13", "ncnn-20261020", "qnn-htp-float"):
        backend = backend_named(name)
        target = backend.target.replace("no-resize", "no-resample")
        with Worker(backend.environment, backend.worker) as worker:
            trial = Trial(backend, worker)
            for path in exports:
                x, y = np.load(path.with_suffix(".npz")).values()
                assert "GatherND" in operators_of(path)
                pins = [f"--input-shape=x:{','.join(map(str, x.shape))}"] * ("any" in path.name)
                if pins:
                    assert (
                        "--input-shape" in run_tool("--check", path, "--target", "qnn-htp").stdout
                    )
                assert run_tool(path, "-o", trial.fixed, "--target", target, *pins).status == 0
                assert "GatherND" not in operators_of(trial.fixed)
                assert trial.fault_of(trial.fixed, {"x": x}, [y]) is None, (name, path.name)
