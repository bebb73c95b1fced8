"""For a Windows Python that has the wheel. tests/platforms/test_wine.py runs these under Wine."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx_resize_fix
import onnxruntime
import pytest

from tests.support.external import INPUTS, expected_output, save_external

ROOT = Path(__file__).parents[2]
BROKEN = ROOT / "models/quantized-scales.onnx"
VALID = ROOT / "models/nearest-floor.onnx"
CONTROL_C_EXIT = 0xC000013A

onnxruntime.disable_telemetry_events()


def tool(*words, status=0, **options):
    done = subprocess.run(
        [onnx_resize_fix.BINARY, *words], capture_output=True, check=False, **options
    )
    assert done.returncode == status, (done.stdout + done.stderr).decode()
    return done


def assert_computes(model, bias):
    # ONNX Runtime itself opens no data file whose name lies outside the system's code page.
    whole = onnx.load(model).SerializeToString()
    session = onnxruntime.InferenceSession(whole, providers=["CPUExecutionProvider"])
    np.testing.assert_array_equal(session.run(None, INPUTS)[0], expected_output(bias))


def with_location(model, location):
    proto = onnx.load(model, load_external_data=False)
    for tensor in proto.graph.initializer:
        next(entry for entry in tensor.external_data if entry.key == "location").value = location
    model.write_bytes(proto.SerializeToString())
    return model


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_command_module_and_functions():
    assert Path(onnx_resize_fix.BINARY) == Path(sys.prefix, "Scripts/onnx-resize-fix.exe")
    assert subprocess.call([sys.executable, "-m", "onnx_resize_fix", "--check", BROKEN]) == 1
    assert onnx_resize_fix.fix(BROKEN, "fixed.onnx")["models"][0]["status"] == "fixed"
    onnxruntime.InferenceSession("fixed.onnx", providers=["CPUExecutionProvider"])


@pytest.mark.parametrize(
    "name",
    ["mod\u00e8le \u00e0 r\u00e9parer", "\u6a21\u578b \U0001f600 [1]"],
    ids=["accents", "wide"],
)
def test_names_with_spaces_and_accents(name):
    Path(name).mkdir()
    Path("source").mkdir()
    model = with_location(save_external(Path("source/model.onnx")), f"{name}.bin")
    model = model.rename(model.with_stem(name))
    Path("source/weights.bin").rename(f"source/{name}.bin")
    output = Path(name, f"{name}.onnx")
    report = json.loads(tool(model, "-o", output, "--format=json").stdout)["models"][0]
    assert (report["path"], report["output"]) == (str(model), str(output))
    assert sorted(os.listdir(name)) == [f"{name}.bin", f"{name}.onnx"]
    assert_computes(output, 1)
    assert name in tool("--check", name, "-v").stdout.decode()


def test_path_of_over_260_characters(tmp_path):
    folder = tmp_path.joinpath(*["long" * 20] * 4)
    os.makedirs(rf"\\?\{folder}")
    tool(save_external(Path("source/model.onnx")), "-o", folder / "fixed.onnx")
    tool(folder / "fixed.onnx", "-o", "back.onnx")
    assert_computes("back.onnx", 1)


def test_standard_streams_are_binary():
    model = onnx.load(save_external(Path("source/model.onnx"))).SerializeToString()
    assert b"\n" in model and b"\x1a" in model
    Path("whole.onnx").write_bytes(model)
    tool("whole.onnx", "-o", "fixed.onnx")
    assert tool("-", "-o", "-", input=model).stdout == Path("fixed.onnx").read_bytes()
    tool("whole.onnx", "-o", "NUL")


def test_wildcards_and_a_batch():
    for name in ("a1/x.onnx", "a2/y.ONNX", "a2/z.onnx", "b/w.onnx"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(BROKEN, name)
    report = json.loads(tool("--check", r"a?\*.onnx", "--format=json", status=1).stdout)
    assert [model["path"] for model in report["models"]] == [
        r"a1\x.onnx",
        r"a2\y.ONNX",
        r"a2\z.onnx",
    ]
    assert b"does not exist" in tool("--check", "none*.onnx", status=2).stderr


def test_glob_with_backslashes_in_an_options_file():
    Path("models/sub").mkdir(parents=True)
    shutil.copy(VALID, "models/sub")
    Path("options.toml").write_text("[models.'models\\Sub\\*']\ntarget = 'qnn-htp'")
    tool("--check", "models", "--config", "options.toml", status=1)


def test_in_place_and_over_an_old_output():
    model = save_external(Path("source/model.onnx"))
    tool(model, "--in-place")
    assert_computes(model, 1)
    for bias in (2, 3):
        tool(save_external(Path("other/model.onnx"), bias), "-o", model)
        assert_computes(model, bias)


def test_files_are_known_under_another_case():
    model = save_external(Path("source/model.onnx"))
    assert (
        b"keeps its weights in that file"
        in tool(model, "-o", r"SOURCE\WEIGHTS.BIN", status=2).stderr
    )
    assert b"would overwrite the input" in tool("source", "--output-dir", "SOURCE", status=2).stderr


def test_output_that_another_program_holds_open_is_kept():
    Path("fixed.onnx").write_bytes(b"old")
    with open("fixed.onnx", "rb"):
        assert b"cannot write fixed.onnx" in tool(BROKEN, "-o", "fixed.onnx", status=2).stderr
    assert (os.listdir(), Path("fixed.onnx").read_bytes()) == (["fixed.onnx"], b"old")


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        (r"..\weights.bin", "leaves the model's folder"),
        (r"sub\..\..\weights.bin", "leaves the model's folder"),
        ("{folder}/weights.bin", "is absolute"),
        (r"\weights.bin", "is absolute"),
        ("C:weights.bin", "is absolute"),
        (r"\\?\{folder}\weights.bin", "is absolute"),
        ("weights.bin:hidden", "no plain file name"),
        ("weights.bin.", "no plain file name"),
        (r".. \weights.bin", "no plain file name"),
        ("NUL", "data file 'NUL'"),
    ],
)
def test_data_outside_the_folder_is_refused(location, cause, tmp_path):
    model = with_location(
        save_external(Path("source/model.onnx")), location.format(folder=tmp_path)
    )
    shutil.copy("source/weights.bin", tmp_path)
    assert cause in tool(model, "-o", "fixed.onnx", status=2).stderr.decode()
    assert not Path("fixed.onnx").exists()


def test_data_behind_a_junction_is_refused():
    model = with_location(save_external(Path("source/model.onnx")), r"link\weights.bin")
    save_external(Path("outside/model.onnx"))
    subprocess.run(r"mklink /J source\link outside", shell=True, check=False)
    if not Path("source/link/weights.bin").exists():
        pytest.skip("this Wine makes no junctions")
    assert b"leaves the model's folder" in tool(model, "-o", "fixed.onnx", status=2).stderr


def press_ctrl_c(process):
    """In its console, which this process joins for the moment."""
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    assert kernel.AttachConsole(process.pid)
    kernel.SetConsoleCtrlHandler(None, True)
    assert kernel.GenerateConsoleCtrlEvent(0, 0)
    process.wait()
    kernel.FreeConsole()
    kernel.SetConsoleCtrlHandler(None, False)


@pytest.mark.parametrize("is_killed", [False, True], ids=["ctrl-c", "killed"])
def test_interrupted_write_keeps_the_old_output(is_killed):
    Path("out").mkdir()
    tool(save_external(Path("old/model.onnx"), bias=1), "-o", "out/fixed.onnx")
    before = sorted(os.listdir("out"))
    model = save_external(Path("new/model.onnx"), bias=2)
    # So that the copy lasts.
    os.truncate("new/weights.bin", 1 << 30)
    command = [onnx_resize_fix.BINARY, model, "-o", "out/fixed.onnx"]
    with subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW) as process:
        while not any(Path("out").glob(".*.tmp")):
            assert process.poll() is None
        if is_killed:
            process.kill()
        else:
            press_ctrl_c(process)
    assert process.returncode == (1 if is_killed else CONTROL_C_EXIT)
    assert_computes("out/fixed.onnx", 1)
    assert is_killed or sorted(os.listdir("out")) == before


def test_verify_finds_the_runtime_of_this_python():
    variables = os.environ | {"PATH": f"{sys.base_prefix};{os.environ['PATH']}"}
    printed = tool(
        VALID, "-o", "fixed \u00e9.onnx", "--target=no-resize", "--verify", env=variables
    ).stdout
    assert f"verified: with ONNX Runtime {onnxruntime.__version__}" in printed.decode()


def test_verify_with_external_data_and_a_named_runtime():
    save_external(Path("source/model.onnx"))
    model = Path("source").rename("caf\u00e9 noir") / "model.onnx"
    runtime = Path(onnxruntime.__file__).parent
    report = onnx_resize_fix.fix(model, "fixed.onnx", verify=True, verify_library=runtime)
    assert report["models"][0]["verification"]["verdict"] == "verified", report


def test_runner():
    script = shutil.copy(ROOT / "docs/recipes/runners/run_onnxruntime.py", "my runner.py")
    runner = f'"{sys.executable}" "{script}"'
    report = json.loads(
        tool(BROKEN, "-o", "fixed.onnx", "--runner", runner, "--format=json").stdout
    )
    assert report["models"][0]["status"] == "fixed"
    assert (
        b"exited with status 7"
        in tool("--check", VALID, "--runner", "cmd /c exit 7", status=2).stderr
    )
