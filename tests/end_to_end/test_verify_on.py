"""--verify-on with the built-in runners, on real backends."""

import os

import numpy as np
import onnx
import pytest

from tests.conformance import verdicts
from tests.conformance.backends import BACKENDS
from tests.support import nodes, runtime, shared
from tests.support.layers import layers
from tests.support.oracle import Node
from tests.support.slow import is_slow, slow
from tests.support.tool import VALID, python_of, run_tool

VARIABLES = os.environ | {"ONNX_RESIZE_FIX_RUNTIME": str(runtime.LIBRARY)}
RUNNABLE = [each for each in BACKENDS if verdicts.can_verify_on(each)]
NEWEST = [each for each in RUNNABLE if each.name == "ort-cpu-1.26" or each.worker != "ort"]


def cases(backends):
    return [(slow if is_slow(each.environment) else pytest.param)(each.name) for each in backends]


def model_with(coordinates, *operators, **options):
    model = layers(*operators, **options)
    attribute = onnx.helper.make_attribute("coordinate_transformation_mode", coordinates)
    model.graph.node[operators.index("Resize")].attribute.append(attribute)
    return model


def backend_named(name):
    return next(each for each in BACKENDS if each.name == name)


@pytest.mark.parametrize("name", cases(NEWEST))
def test_backend_is_the_target_and_verifies_the_result(name, tmp_path):
    backend = backend_named(name)
    model = model_with("asymmetric", "Conv", "Resize", "Relu", "Conv", outputs=[1])
    onnx.save(model, tmp_path / "model.onnx")
    result = run_tool(
        *(tmp_path / "model.onnx", "-o", tmp_path / "verified.onnx"),
        *("--verify-on", backend.bare_target, "--python", python_of(backend.environment)),
        variables=verdicts.variables_for(backend),
    )
    assert result.status == 0, result.stdout + result.stderr
    assert f"verified on {backend.bare_target} " in result.stdout
    assert "not checked" not in result.stdout
    run_tool(
        tmp_path / "model.onnx", "-o", tmp_path / "plain.onnx", "--target", backend.bare_target
    )
    assert (tmp_path / "verified.onnx").read_bytes() == (tmp_path / "plain.onnx").read_bytes()


@pytest.mark.skipif(not shared.ZOO.is_dir(), reason="../shared/zoo is absent")
@pytest.mark.parametrize(
    ("name", "other", "failing"),
    [
        # Neither has IsNaN.
        ("opencv-4.13", "dinov2.dynamo", 1),
        ("mnn-3.6", "dinov2.dynamo", 1),
        ("tract-0.23", "unet3d.dynamo", 0),
        ("qnn-htp-float", "unet3d.dynamo", 0),
    ],
)
def test_verdict_is_true_and_the_saved_models_fail(name, other, failing):
    """`tools/dev conformance --verdicts` does this for all models and backends."""
    trial = verdicts.check_verdicts(backend_named(name), ["stn.torchscript", other])
    assert trial.failures == []
    assert (trial.counts["verified"], trial.counts["fails"]) == (2 - failing, failing)
    assert trial.counts["saved"] == trial.counts["saved fails"] == trial.counts["saved small"]
    assert trial.counts["saved"] >= failing


@pytest.mark.parametrize(
    ("backend", "line"),
    [
        ("tract", "pip install tract"),
        ("tensorrt", "pip install tensorrt"),
        ("coreml", "pip install"),
    ],
)
def test_missing_package_says_what_to_install(backend, line, tmp_path):
    output = tmp_path / "out.onnx"
    result = run_tool(VALID, "-o", output, "--verify-on", backend, "--python", python_of("test"))
    assert (result.status, line in result.stderr, output.exists()) == (2, True, False)


def test_resize_that_now_follows_its_skip_connection_is_verified(tmp_path):
    model = """<ir_version: 8, opset_import: ["": 17]>
        g (float[1,2,h,w] x) => (float[1,2,?,?] y) <float[4] s = {1, 1, 2, 2}> {
        p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(x)
        r = Resize<mode = "linear">(p, "", s) y = Add(x, r) }"""
    onnx.save(onnx.parser.parse_model(model), tmp_path / "model.onnx")
    flags = ["-o", tmp_path / "out.onnx", "--verify-on", "tract", "--python", python_of("tract")]
    result = run_tool(tmp_path / "model.onnx", *flags, variables=VARIABLES)
    assert (result.status, "odd-lengths" in result.rules) == (0, True), result.stdout


def test_quantized_node_alone_is_correct_in_opencv_s_int8(tmp_path):
    attributes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    node = Node([1, 3, 6, 8], 13, scales=[1, 1, 2, 2], attributes=attributes)
    model = nodes.model_of(node, quantization=nodes.Quantization(np.uint8))
    onnx.save(model, tmp_path / "model.onnx")
    flags = ["--verify-on", "opencv@4", "--python", python_of("opencv-4")]
    result = run_tool(
        tmp_path / "model.onnx", "-o", tmp_path / "o.onnx", *flags, variables=VARIABLES
    )
    assert (result.status, "verified on opencv" in result.stdout) == (0, True), result.stdout


def test_target_without_a_runner_says_so():
    result = run_tool("--check", VALID, "--verify-on", "rknn")
    assert (result.status, "has no runner for rknn" in result.stderr) == (2, True)


def test_runner_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    for module in ("numpy", "onnxruntime", "sitecustomize", "backend"):
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.chdir(tmp_path)
    flags = ["--verify-on", "ort-cpu", "--python", python_of("test")]
    result = run_tool("--check", VALID, *flags, variables=VARIABLES | {"PYTHONPATH": ":."})
    assert (result.status, (tmp_path / "ran").exists()) == (0, False)


@pytest.mark.parametrize("key", ["python", "save-failure"])
def test_options_file_names_no_python_and_no_folder(key, tmp_path):
    (tmp_path / "options.toml").write_text(f'{key} = "x"')
    result = run_tool("--check", VALID, "--config", tmp_path / "options.toml")
    assert (result.status, "belongs on the command line" in result.stderr) == (2, True)


def test_check_passes_a_model_that_the_installed_release_computes_correctly(tmp_path):
    """The target opencv also stands for release 5, which is wrong for an image of one pixel."""
    onnx.save(
        model_with("half_pixel", "Resize", "Conv", shape=(1, 4, 1, 5)), tmp_path / "model.onnx"
    )
    assert run_tool("--check", tmp_path / "model.onnx", "--target", "opencv").status == 1
    flags = ["--check", tmp_path / "model.onnx", "--verify-on", "opencv", "--python"]
    assert run_tool(*flags, python_of("opencv-4"), variables=VARIABLES).status == 0
    assert run_tool(*flags, python_of("opencv-5"), variables=VARIABLES).status == 1
