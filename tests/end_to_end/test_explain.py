"""--explain for pasted errors, and the names of targets."""

import re
import shlex
import subprocess

import onnx
import pytest

from tests.conformance import refusals
from tests.conformance.backends import backend_named
from tests.conformance.suite import run_suite
from tests.support import runtime
from tests.support.tool import BINARY, BROKEN, ROOT, VALID, run_tool

PLACE = (
    "[E:onnxruntime:, inference_session.cc:2105 operator()] C:\\a\\_work\\1\\s\\upsamplebase.h:442 "
)


def explained(text):
    result = run_tool("--explain", text)
    assert result.status == 0, result.stderr
    (command,) = re.findall(
        r"^    onnx-resize-fix model.onnx -o fixed.onnx ?(.*)", result.stdout, re.M
    )
    return re.findall(r"^## (RF\d+)", result.stdout, re.M), command


@pytest.mark.parametrize(
    ("page", "error", "rule", "options"),
    [
        ("onnx-runtime", "'Linear' mode only supports:", "RF201", "--target ort-cpu"),
        ("onnx-runtime", "'Cubic' mode only supports:", "RF501", "--target ort-cpu"),
        ("onnx-runtime", "Scale value should be greater than 0", "RF303", ""),
        ("onnx-runtime", "Tensor type mismatch", "RF402", ""),
        (
            "onnx-runtime",
            "Could not find an implementation for Resize",
            "RF501",
            "--target ort-cpu",
        ),
        (
            "qualcomm-npu",
            "This session contains graph nodes that are assigned to the default CPU EP",
            "RF502",
            "--target PROVIDER",
        ),
        ("qualcomm-npu", "QNN.backendValidateOpConfig() failed", "RF501", "--target qnn-htp"),
        ("directml", "80070057", "RF504", "--target directml,no-resize"),
        ("qonnx-finn", "Found unspecified tensor shapes", "RF501", "--target qonnx"),
        ("qonnx-finn", "InferUpsample", "RF501", "--target finn"),
        (
            "tensorrt",
            "TensorRT only supports ... transformation modes",
            "RF501",
            "--target tensorrt",
        ),
        ("float16", "two nodes with same node name", "RF112", ""),
    ],
)
@pytest.mark.parametrize(
    "around", ["{}", PLACE + "\x1b[31m{}\x1b[0m (node /up/Resize_12)\r\n  at main.py:3"]
)
def test_errors_of_the_pages_for_users(page, error, rule, options, around):
    assert error in (ROOT / f"docs/{page}.md").read_text()
    rules, command = explained(around.format(error))
    assert (rule in rules, command) == (True, options)


@pytest.mark.parametrize(("opset", "wanted"), [(10, 9), (11, 10), (18, 17)])
def test_errors_of_the_version_converter_lead_to_a_command_that_converts(opset, wanted, tmp_path):
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": {opset}]>
        g (float[1,3,4,4] x) => (float[1,3,8,8] y)
        <float[4] s = {{1,1,2,2}}, float[0] roi = {{}}> {{
            y = Resize(x, {"roi," if opset > 10 else ""} s) }}""")
    with pytest.raises(RuntimeError) as raised:
        onnx.version_converter.convert_version(model, wanted)
    _, options = explained(str(raised.value))
    onnx.save(model, tmp_path / "m.onnx")
    words = options.replace("N", str(wanted)).split()
    assert run_tool(tmp_path / "m.onnx", "-o", tmp_path / "fixed.onnx", *words).status == 0
    assert onnx.load(tmp_path / "fixed.onnx").opset_import[0].version == wanted


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (
            "OpenCV(4.13.0) (-215:Assertion failed) !isDynamicShape in function 'parseShape'",
            "--target opencv",
        ),
        ("> Node [Floor@ai.onnx]:(onnx_node!/Floor) parse error: OpenCV(4.7.0)", "--target opencv"),
        (
            "This version of TensorRT only support round_prefer_floor nearest mode in "
            "tf_half_pixel_for_nn!",
            "--target tensorrt",
        ),
    ],
)
def test_errors_that_do_not_name_the_resize(error, options):
    assert explained(error)[1] == options


def test_error_4005_is_the_gpus():
    error = """QNN.backendValidateOpConfig() failed for node `/model.10/Resize`
        of type `Resize` with error code 4005"""
    assert explained(error) == (["RF501"], "--target qnn-gpu")


def test_each_error_that_a_rule_lists_finds_it():
    codes = re.findall(r"^RF\d+", run_tool("--list-rules").stdout, re.M)
    listed = [
        (code, error)
        for code in codes
        for error in re.findall(
            "^    (.*)", run_tool("--explain", code).stdout.split("\nAn example")[0], re.M
        )
    ]
    assert len(listed) > 30
    for rule, error in listed:
        assert rule in explained(PLACE + error.replace("...", "/up.0/Cast_3"))[0], error


def test_the_command_cures_the_real_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = runtime.noise(onnx.load(BROKEN))
    with pytest.raises(Exception, match="Linear") as error:
        runtime.run(BROKEN, inputs)
    done = subprocess.run(
        [BINARY, "--explain", "-"],
        input=str(error.value),
        capture_output=True,
        text=True,
        check=True,
    )
    command = re.search(r"onnx-resize-fix model.onnx (.*)", done.stdout)[1]
    assert run_tool(BROKEN, *shlex.split(command)).status == 0
    assert runtime.run(tmp_path / "fixed.onnx", inputs)[0].shape == (1, 3, 8, 8)


@pytest.mark.parametrize("name", ["opencv-4.13", "mnn-3.6", "openvino-2026.4"])
def test_refusals_of_real_backends(name):
    seen = refusals.distinct(
        run_suite(backend_named(name), static=25, dynamic=0, seed=100).refusals
    )
    assert seen
    assert [each.text for each in seen if not each.is_explained()] == []


@pytest.mark.parametrize(
    "text",
    [
        "RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB",
        "[ONNXRuntimeError] Could not find an implementation for Where(9) node '/upsample/Where'",
        "QNN.backendValidateOpConfig() failed for node `/a/Conv` of type `Conv2d`, error code 3110",
        "cv2.error: OpenCV(4.5.1) resize.cpp:4051: !ssize.empty() in function 'resize'",
        "",
    ],
)
def test_other_errors_get_no_guess(text):
    result = run_tool("--explain", text)
    assert (result.status, result.stdout) == (2, "")


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("qnn", "qnn-htp"),
        ("TRT", "tensorrt"),
        ("dml", "directml"),
        ("cuda", "ort-cuda"),
        ("ort@1.18", "ort-cpu"),
        ("tflite", "litert"),
        ("QNNExecutionProvider", "qnn-htp"),
        ("CPUExecutionProvider", "ort-cpu"),
        ("NvTensorRTRTXExecutionProvider", "tensorrt"),
        ("CoreML", "coreml"),
    ],
)
def test_aliases(alias, name):
    (model,) = run_tool("--survey", VALID, "--target", alias, "--format", "json").json["models"]
    assert model["survey"][0]["target"] == name


@pytest.mark.parametrize(
    ("word", "suggestion"),
    [
        ("tensort", "tensorrt"),
        ("qnn-hpt", "qnn-htp"),
        ("tf-lite", "litert"),
        ("mlir", None),
        ("rocm", None),
        ("snpe", None),
    ],
)
def test_suggestions_make_sense(word, suggestion):
    result = run_tool("--check", VALID, "--target", word)
    assert (result.status, re.findall("did you mean '(.*)'", result.stderr)) == (
        2,
        [suggestion] * bool(suggestion),
    )
