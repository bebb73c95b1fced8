"""--verify and --verify-on. tests/unit/lib/verify_test.cpp shows that a wrong rewrite is caught."""

import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from tests.support import shared
from tests.support.tool import BINARY, BROKEN, ROOT, VALID, environment_of, run_tool, software_gpu

HEAD = '<ir_version: 9, opset_import: ["": 19, "vendor": 1]>'
DYNAMIC = """g (float[n,3,h,w] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 3, 3}> {
  y = Resize<mode = "linear">(x, "", s) }"""
# Runs only where each length is a multiple of 32.
PICKY = """g (float[1,1,h,w] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 32, 32}> {
  p = MaxPool<kernel_shape = [32, 32], strides = [32, 32]>(x)
  r = Resize(p, "", s)
  y = Add(x, r) }"""


@pytest.fixture
def verify(tmp_path):
    def run(model, *flags, variables=None):
        if isinstance(model, str):
            onnx.save(onnx.parser.parse_model(HEAD + model), tmp_path / "model.onnx")
            model = tmp_path / "model.onnx"
        output = tmp_path / "out.onnx"
        output.unlink(missing_ok=True)
        result = run_tool(
            model, "-o", output, "--verify", "--format", "json", *flags, variables=variables or {}
        )
        verification = result.json["models"][0]["verification"]
        statuses = {"verified": [0, 1], "could not check": [2], "differs": [1, 3]}
        assert result.status in statuses[verification["verdict"]]
        assert result.status != 1 or verification["verdict"] != "differs" or "--verify-on" in flags
        assert output.exists() == (result.status < 2)
        assert (result.status == 2) == ("could not check" in result.stderr)
        return verification | {
            "text": f"{verification['verdict']}: {verification['reason']} {verification['checks']}"
        }

    return run


def test_dynamic_model_is_run_at_several_shapes(verify):
    text = verify(DYNAMIC, "--target", "no-resize")["text"]
    assert text.startswith("verified")
    assert "x [1,3,37,45]; x [2,3,64,96]; x [1,3,32,32]" in text
    assert "optimized and not, against the original nodes" in text


def test_shapes_that_the_model_refuses_are_passed_over(verify):
    text = verify(PICKY, "--target", "no-resize")["text"]
    assert text.startswith("verified") and "at x [1,1,64,96]; x [1,1,32,32]" in text


def test_repair_says_what_the_result_was_compared_with(verify):
    text = verify(BROKEN)["text"]
    assert text.startswith("verified") and "against the specification's formula" in text


def test_tolerance_of_the_user_decides(verify):
    strict = verify(DYNAMIC, "--target", "no-resize", "--verify-atol", 0)
    assert (strict["verdict"], strict["place"]) == ("differs", "Resize -> 'y'")
    assert 0 < strict["difference"] < 1e-4
    assert verify(DYNAMIC, "--target", "no-resize", "--verify-atol", 1e-4)["verdict"] == "verified"


def test_model_that_cannot_run_is_not_verified(verify):
    text = verify(DYNAMIC.replace("y = Resize", "z = vendor.Mystery(x)\n y = Resize"))["text"]
    assert text.startswith("could not check") and "Mystery" in text


@pytest.mark.parametrize("dtype", ["<f4", "<f8", ">f4"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_inputs_come_from_npy_files(dtype, order, verify, tmp_path):
    # NonZero's result is reshaped to a length that only this very input gives.
    model = """g (float[1,1,h,w] x) => (float[?,?,?,?] y, int64[?] z)
      <float[4] s = {1, 1, 2, 2}, int64[1] a = {0}, int64[1] b = {1},
       int64[1] c = {2}, int64[1] t = {12}> {
      y = Resize(x, "", s)
      row = Slice(x, a, b, c)
      found = NonZero(row)
      z = Reshape(found, t) }"""
    data = np.array([[[[1, 1, 1], [0, 0, 0]]]], dtype, order=order)
    np.save(tmp_path / "x.npy", data)
    assert verify(model)["verdict"] == "could not check"
    assert "at x [1,1,2,3]" in verify(model, "--verify-input", f"x={tmp_path}/x.npy")["text"]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0), "other key order"])
def test_npy_header_may_have_any_version_and_key_order(version, verify, tmp_path):
    data = np.ones([1, 3, 2, 5], np.float32)
    with (tmp_path / "x.npy").open("wb") as file:
        if isinstance(version, tuple):
            np.lib.format.write_array(file, data, version)
        else:
            header = b"{'shape': (1, 3, 2, 5), 'fortran_order': False, 'descr': '<f4'}\n"
            file.write(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + data.tobytes())
    assert np.load(tmp_path / "x.npy").shape == data.shape
    assert "at x [1,3,2,5]" in verify(DYNAMIC, "--verify-input", tmp_path / "x.npy")["text"]


@pytest.mark.parametrize("rounding", ["q = Identity(size)", "p = Div(size, k) q = Mul(p, k)"])
def test_no_zero_is_fed_into_a_size(rounding, verify):
    model = """g (float[1,1,4,4] x, int64[2] size) => (float[?,?,?,?] y)
      <int64[2] nc = {1, 1}, int64 k = {32}> {
      ROUNDING
      n = Concat<axis = 0>(nc, q)
      y = Resize(x, "", "", n) }""".replace("ROUNDING", rounding)
    assert verify(model, "--target", "no-resize")["verdict"] == "verified"


# Its Loop would run for years.
ENDLESS = """g (float[1,1,4,4] x) => (float[?,?,?,?] y)
  <float[4] s = {1, 1, 2, 2}, int64 trips = {4000000000000000}> {
  r = Resize(x, "", s)
  y = Loop<body = b (int64 i, bool c, float[1,1,8,8] v) => (bool d, float[1,1,8,8] w) {
    d = Identity(c) w = Sin(v) }>(trips, "", r) }"""


def test_time_limit_ends_the_run_and_the_verdict_says_what_is_unchecked(verify, tmp_path):
    verification = verify(ENDLESS, "--target", "no-resize", "--verify-timeout", 8)
    assert verification["unchecked"] == ["the whole model"]
    assert "1 node alone" in verification["text"]
    result = run_tool("--check", tmp_path / "model.onnx", "--verify-timeout", 15)
    assert "verifying, 5 s: running the whole model" in result.stderr
    (verdict,) = (line for line in result.stdout.splitlines() if line.startswith("verified"))
    assert "(--verify-timeout) left unchecked: the whole model" in verdict


def test_time_limit_that_leaves_nothing_compared_is_not_verified(verify):
    assert verify(DYNAMIC, "--verify-timeout", 1e-6)["verdict"] == "could not check"


def test_verdict_says_when_only_the_nodes_agree(verify):
    model = """g (float[1,3,9,9] x) => (float[?,?,?,?] y)
      <float[4] s = {1, 1, 3, 3}, float k = {1e7}> {
      r = Resize<mode = "cubic">(x, "", s)
      m = Mul(r, k)
      y = Sin(m) }"""
    (caveat,) = verify(model, "--target", "no-resize")["caveats"]
    assert caveat.startswith("only the nodes agree, and the whole model's outputs differ by")


def test_inputs_come_from_pb_files_and_must_fit(verify, tmp_path):
    def given(array, name="x"):
        onnx.save_tensor(onnx.numpy_helper.from_array(array), tmp_path / "x.pb")
        return verify(DYNAMIC, "--verify-input", f"{name}={tmp_path}/x.pb")["text"]

    assert "at x [1,3,2,5]" in given(np.ones([1, 3, 2, 5], np.float32))
    assert "it holds float32 [1,4,2,5], but input 'x' is float32 [?,3,?,?]" in given(
        np.ones([1, 4, 2, 5], np.float32)
    )
    assert "has no input 'z'" in given(np.ones([1, 3, 2, 5], np.float32), "z")
    np.save(tmp_path / "cut.npy", np.ones([1, 3, 2, 5]))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-8])
    assert "cut.npy: " in verify(DYNAMIC, "--verify-input", tmp_path / "cut.npy")["reason"]


def test_library_comes_from_the_flag_the_variable_or_the_active_environment(verify):
    def version(*flags, **variables):
        return verify(VALID, *flags, variables=variables)["runtime_version"]

    packages = environment_of("test")
    (library,) = packages.glob("lib/python3.12/site-packages/onnxruntime/capi/libonnxruntime.so*")
    assert version() == "1.24.2"
    assert version("--verify-library", library) == "1.26.0"
    assert version(ONNX_RESIZE_FIX_RUNTIME=str(library.parent)) == "1.26.0"
    assert version(VIRTUAL_ENV=str(packages)) == "1.26.0"
    assert version(CONDA_PREFIX=str(packages)) == "1.26.0"
    assert version(PATH=str(packages / "bin")) == "1.26.0"
    assert "pip install onnxruntime" in verify(VALID, "--verify-library", "/nowhere")["reason"]
    assert "does not load" in verify(VALID, "--verify-library", VALID)["reason"]


def version_that_verifies(*command, **variables):
    words = [*command, "--check", VALID, "--verify", "--format", "json"]
    done = subprocess.run(words, env=variables, capture_output=True, check=True)
    return json.loads(done.stdout)["models"][0]["verification"]["runtime_version"]


def test_library_is_found_beside_an_install_for_one_user_of_macos(tmp_path):
    prefix = tmp_path / "Library/Python/3.12"
    for folder in ("bin", "lib/python"):
        (prefix / folder).mkdir(parents=True)
    packages = environment_of("test") / "lib/python3.12/site-packages"
    (prefix / "lib/python/site-packages").symlink_to(packages)
    assert version_that_verifies(shutil.copy(BINARY, prefix / "bin")) == "1.26.0"


def test_python_module_passes_the_library_of_its_interpreter(tmp_path):
    shutil.copytree(ROOT / "tools/packaging/onnx_resize_fix", tmp_path / "onnx_resize_fix")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/onnx-resize-fix").symlink_to(BINARY)
    module = [sys.executable, "-m", "onnx_resize_fix"]
    assert version_that_verifies(BINARY, PYTHONPATH=str(tmp_path)) == "1.24.2"
    assert version_that_verifies(*module, PYTHONPATH=str(tmp_path)) == "1.26.0"


def test_npu_shows_what_it_would_compute(verify):
    def on_npu(*flags):
        return verify(
            VALID,
            "--verify-on",
            "qnn-htp",
            *flags,
            variables={"VIRTUAL_ENV": str(environment_of("qnn"))},
        )

    variables = {"VIRTUAL_ENV": str(environment_of("qnn"))}
    checked = run_tool("--check", VALID, "--verify-on", "qnn-htp", variables=variables)
    assert (checked.status, "fails on qnn-htp" in checked.stdout) == (1, True)
    assert "Resize 'upscale' is wrong" in checked.stdout
    # When a model is written, another form is chosen, if one is allowed.
    for flags in ([], ["--target", "generic"]):
        assert "verified: None ['on qnn-htp, the original is wrong" in on_npu(*flags)[
            "text"
        ].replace('"', "'")
    assert on_npu("--select", "respell")["text"].startswith("differs: Resize 'upscale' is wrong")


@pytest.mark.slow
def test_webgpu_is_found_by_its_path_and_a_refusal_is_a_difference(verify):
    (plugin,) = environment_of("webgpu").glob(
        "**/site-packages/*/libonnxruntime_providers_webgpu.so"
    )
    model = (
        DYNAMIC.replace("n,3,h,w", "1,3,8,8")
        .replace("3, 3}", "0.5, 0.5}")
        .replace('"linear"', '"linear", antialias = 1')
    )
    flags = ["--verify-on", plugin, "--select", "respell"]
    assert verify(model, *flags, variables=software_gpu())["verdict"] == "differs"
    variables = software_gpu() | {"VIRTUAL_ENV": str(environment_of("webgpu"))}
    assert (
        verify(model, "--verify-on", "webgpu", "--target", "webgpu", variables=variables)["verdict"]
        == "verified"
    )


def test_missing_plugin_says_what_to_install(verify):
    assert (
        "pip install onnxruntime onnxruntime-qnn"
        in verify(VALID, "--verify-on", "qnn-htp")["reason"]
    )


@pytest.mark.parametrize("case", shared.cases(lambda case: case["exit_status"] == 0))
def test_case_is_verified(case, verify):
    text = verify(shared.CASES / case["case"] / "model.onnx", *case["flags"])["text"]
    assert text.startswith("verified"), text


@pytest.mark.parametrize("target", ["generic", "no-resize"])
@pytest.mark.parametrize(
    "entry", shared.corpus(lambda entry: entry["file"].startswith("exported/"))
)
def test_exported_model_is_verified(entry, target, verify):
    text = verify(shared.CORPUS / entry["file"], "--target", target)["text"]
    assert text.startswith("verified"), text
