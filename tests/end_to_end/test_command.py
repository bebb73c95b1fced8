"""The command line's contract: statuses, streams and messages."""

import os
import pickle
import subprocess
import zipfile

import onnx
import pytest

from tests.support.tool import BINARY, BROKEN, on_terminal, run_tool


def test_check_reports_and_writes_nothing(tmp_path):
    (tmp_path / "m.onnx").write_bytes(BROKEN.read_bytes())
    result = run_tool("--check", tmp_path / "m.onnx")
    assert (result.status, result.stderr) == (1, "")
    assert result.stdout.splitlines()[-1].endswith("1 Resize node, 1 fault (1 fixable), 1 note")
    assert os.listdir(tmp_path) == ["m.onnx"]


def test_check_of_several_models_goes_on_and_ends_with_the_highest_status(tmp_path):
    result = run_tool("--check", tmp_path / "gone.onnx", BROKEN)
    assert result.status == 2
    assert "quantized-scales" in result.rules


def test_quiet_shows_only_what_decides_the_status(tmp_path):
    assert run_tool(BROKEN, "-o", tmp_path / "out.onnx", "-q", "--sizes", "never").stdout == ""
    assert run_tool("--check", BROKEN, "-q").rules == ["quantized-scales"]


def test_verbose_logs_go_to_standard_error():
    result = run_tool("--check", BROKEN, "-v")
    assert " quantized-scales: changed Resize" in result.stderr
    assert result.stdout == run_tool("--check", BROKEN).stdout


def test_rules_are_chosen_by_code_or_name_before_or_after_the_model():
    assert run_tool("--check", "--ignore", "RF201", BROKEN).status == 0
    assert run_tool("--check", BROKEN, "--select", "quantized-scales,rf303").rules == [
        "quantized-scales"
    ]


def test_model_flows_through_pipes(tmp_path):
    run_tool(BROKEN, "-o", tmp_path / "out.onnx")
    for source in ("-", "/dev/stdin"):
        done = subprocess.run(
            [BINARY, source, "-o", "-"], input=BROKEN.read_bytes(), capture_output=True, check=True
        )
        assert done.stdout == (tmp_path / "out.onnx").read_bytes()
        assert b"quantized-scales" in done.stderr


def test_full_standard_output_is_a_failed_write():
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [BINARY, BROKEN, "-o", "-"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 2
    assert b"No space left" in done.stderr


def test_colour_only_on_a_terminal_and_not_with_no_color():
    assert b"\x1b[" in on_terminal("--check", BROKEN)
    assert b"\x1b[" not in on_terminal("--check", BROKEN, NO_COLOR="1")
    assert "\x1b[" not in run_tool("--check", BROKEN).stdout


def test_large_copy_shows_progress_on_a_terminal_only(tmp_path):
    model = onnx.load(BROKEN)
    weights = model.graph.initializer.add(
        name="w",
        data_type=onnx.TensorProto.UINT8,
        dims=[300 << 20],
        data_location=onnx.TensorProto.EXTERNAL,
    )
    weights.external_data.add(key="location", value="w.bin")
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    with open(tmp_path / "w.bin", "wb") as data:
        data.truncate(300 << 20)
    (tmp_path / "out").mkdir()
    assert b"copying 0.3 GiB:" in on_terminal(tmp_path / "m.onnx", "-o", tmp_path / "out/m.onnx")
    (tmp_path / "out/w.bin").unlink()
    assert run_tool(tmp_path / "m.onnx", "-o", tmp_path / "out/m.onnx").stderr == ""
    (tmp_path / "out/w.bin").unlink()


def test_names_never_reach_the_terminal_raw(tmp_path):
    hostile = BROKEN.read_bytes().replace(b"upscale", b"\x1b[2J\xff\n\x07")
    (tmp_path / "m.onnx").write_bytes(hostile)
    result = run_tool("--check", tmp_path / "m.onnx", "-v")
    for text in (result.stdout, result.stderr):
        assert r"Resize '\x1b[2J\xff\x0a\x07'" in text
        assert "\x1b" not in text


def write_checkpoint(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({}))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_bytes(BROKEN.read_bytes()[:100]), "cut short"),
        (
            lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\nsize 9\n"),
            "Git LFS pointer",
        ),
        (write_checkpoint, "PyTorch checkpoint"),
        (lambda path: path.write_bytes(pickle.dumps({}, 2)), "PyTorch checkpoint"),
        (lambda path: path.write_text("<!DOCTYPE html>"), "web page"),
        (lambda path: path.write_bytes(bytes(range(255, 0, -1))), "not an ONNX model"),
    ],
)
def test_unreadable_file_exits_2_and_says_which_kind(make, cause, tmp_path):
    make(tmp_path / "m.onnx")
    result = run_tool(tmp_path / "m.onnx", "-o", tmp_path / "out.onnx")
    assert result.status == 2
    assert "m.onnx: " in result.stderr
    assert cause in result.stderr
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a model"),
        ([BROKEN], "-o PATH"),
        ([BROKEN, "--check", "-o", "x"], "excludes"),
        ([BROKEN, "--check", "--sizes", "often"], "often"),
        ([BROKEN, "--check", "--opset", "3"], "--opset must be from 7"),
        ([BROKEN, "--check", "--target", "direct-ml"], "did you mean 'directml'"),
        ([BROKEN, "--check", "--input-shape", "y:1,3,4,4"], "inputs are 'image'"),
        ([BROKEN, "--check", "--input-shape", "image:1,3"], "it has 4"),
        ([BROKEN, "--check", "--input-shape", "image:1,5,4,4"], "fixes it at 3"),
        (["--explain", "nonsense"], "unknown rule"),
    ],
)
def test_bad_arguments_exit_2(arguments, cause):
    result = run_tool(*arguments)
    assert (result.status, result.stdout) == (2, "")
    assert cause in result.stderr


def test_explanations_and_lists():
    assert "'Linear' mode only supports" in run_tool("--explain", "RF201").stdout
    assert "from its source, not run" in run_tool("--list-targets").stdout
    assert run_tool("--version").stdout.startswith("onnx-resize-fix 0.")


def test_what_no_rule_touches_stays(fix, tmp_path):
    model = onnx.load(BROKEN)
    model.doc_string = "kept"
    model.metadata_props.add(key="author", value="kept")
    model.graph.node.add(op_type="Mystery", domain="vendor", input=["image"], output=["unused"])
    unknown_field = b"\xc0\x3e\x07"
    model.graph.node[-1].MergeFromString(unknown_field)
    model.MergeFromString(unknown_field)
    _, path = fix(model)
    fixed = onnx.load(path)
    assert fixed.graph.node[-1].SerializeToString() == model.graph.node[-1].SerializeToString()
    for each in (model, fixed):
        each.graph.ClearField("node")
        each.graph.ClearField("initializer")
    assert fixed.SerializeToString() == model.SerializeToString()
