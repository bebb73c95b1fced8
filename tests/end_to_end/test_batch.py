"""Many models in one run."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.support.tool import BINARY, BROKEN, ROOT, VALID, on_terminal, run_tool

NAMES = ["a b.onnx", "deep/er/ÜBER 模型.ONNX", "deep/z.Onnx", "m.onnx"]


def place(path, source=BROKEN):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, path))


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def models(tmp_path):
    for name in [*NAMES, "notes.txt"]:
        place(tmp_path / "in" / name)
    return tmp_path / "in"


def test_output_folder_keeps_the_structure(models, tmp_path):
    result = run_tool(models, place(tmp_path / "alone.bin"), "--output-dir", tmp_path / "out/new")
    assert (result.status, result.stderr) == (0, "")
    assert files_under(tmp_path / "out/new") == sorted([*NAMES, "alone.bin"])
    assert run_tool("--check", tmp_path / "out").status == 0
    table = "Faults found fixed RF201 quantized-scales 5 5 Models 5 fixed 5"
    assert " ".join(result.stdout.split()).endswith(table)


def test_bad_model_stops_no_other(models, tmp_path):
    (models / "bad.onnx").write_text("no model")
    (models / "gone.onnx").symlink_to("nowhere")
    result = run_tool(models, "--output-dir", tmp_path / "out")
    assert result.status == 2
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == [
        str(models / "bad.onnx"),
        str(models / "gone.onnx"),
    ]
    assert files_under(tmp_path / "out") == NAMES


APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        ".ljust(4096, b"\0")


@pytest.mark.parametrize("contents", [APPLE_DOUBLE, b""], ids=["attributes", "empty"])
def test_macos_side_files_are_passed_over_but_a_model_with_such_a_name_is_not(
    contents, models, tmp_path
):
    for name in ("._m.onnx", "deep/._z.Onnx", "__MACOSX/._gone.onnx"):
        place(models / name).write_bytes(contents)
    place(models / "._real.onnx")
    result = run_tool(models, "--output-dir", tmp_path / "out")
    assert (result.status, result.stderr) == (0, "")
    assert files_under(tmp_path / "out") == ["._real.onnx", *NAMES]


def test_macos_side_file_that_is_named_is_explained(tmp_path):
    (tmp_path / "._m.onnx").write_bytes(APPLE_DOUBLE)
    result = run_tool("--check", tmp_path / "._m.onnx")
    assert (result.status, "side file in which macOS" in result.stderr) == (2, True)


def test_report_is_the_same_for_any_number_of_jobs(models):
    for index in range(40):
        place(models / f"more/{index}.onnx", VALID if index % 3 else BROKEN)
    one, many = (run_tool("--check", models, "-j", jobs, "--format", "json") for jobs in (1, 7))
    assert one.stdout == many.stdout
    paths = [model["path"] for model in one.json["models"]]
    assert paths == sorted(paths) and len(paths) == 44


def test_clashing_outputs_are_refused_before_anything_is_written(models, tmp_path):
    other = place(tmp_path / "other/m.onnx")
    result = run_tool(models, other, "--output-dir", tmp_path / "out")
    assert result.status == 2
    assert f"{models / 'm.onnx'} and {other} would both be written" in result.stderr
    assert not (tmp_path / "out").exists()


def test_output_folder_may_not_overwrite_an_input(models):
    result = run_tool(models, "--output-dir", models / "deep/..")
    assert (result.status, "--in-place" in result.stderr) == (2, True)
    assert (models / "m.onnx").read_bytes() == BROKEN.read_bytes()


def test_output_folder_inside_the_input_is_not_read_again(models):
    for _ in range(2):
        assert run_tool(models, "--output-dir", models / "out").status == 0
    assert files_under(models / "out") == NAMES


def test_in_place_touches_only_what_changes(models):
    run_tool(BROKEN, "-o", models / "done.onnx")
    before = (models / "done.onnx").stat()
    result = run_tool(models, models / "m.onnx", "--in-place", "--format", "json")
    assert result.json["summary"] == {
        "models": 5,
        "clean": 1,
        "fixed": 4,
        "faulty": 0,
        "failed": 0,
        "differs": 0,
    }
    after = (models / "done.onnx").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (models / "m.onnx").read_bytes() == (models / "done.onnx").read_bytes()


def test_folder_without_models_fails_and_a_link_to_a_folder_is_not_followed(models, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty/loop").symlink_to(tmp_path)
    result = run_tool("--check", tmp_path / "empty")
    assert (result.status, "holds no .onnx file" in result.stderr) == (2, True)


def test_models_that_share_a_data_file_are_written_at_once(tmp_path):
    model = onnx.load(BROKEN)
    weights = np.arange(1 << 20, dtype=np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    (tmp_path / "in").mkdir()
    onnx.save(model, tmp_path / "in/0.onnx", save_as_external_data=True, location="w.bin")
    for index in range(1, 12):
        place(tmp_path / f"in/{index}.onnx", tmp_path / "in/0.onnx")
    assert run_tool(tmp_path / "in", "--output-dir", tmp_path / "out", "-j", 12).status == 0
    assert files_under(tmp_path / "out") == files_under(tmp_path / "in")
    assert (tmp_path / "out/w.bin").read_bytes() == weights.tobytes()


def test_progress_bar_only_on_a_terminal(models):
    assert b"] 3/4" in on_terminal("--check", models)
    assert run_tool("--check", models).stderr == ""


def child_of(parent):
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"PPid:\t{parent}\n" in status.read_text():
                return int(status.parent.name)
    raise AssertionError("there is no worker")


def stalled_batch(tmp_path, mode="--check", **options):
    """The tool, and its one worker, which waits for a model that never comes."""
    os.mkfifo(tmp_path / "stalls.onnx")
    command = [BINARY, mode, "-j1", tmp_path / "stalls.onnx", VALID]
    tool = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )
    # Opening the pipe returns once the worker has it open too.
    pipe = os.open(tmp_path / "stalls.onnx", os.O_WRONLY)
    return tool, child_of(tool.pid), pipe


def test_killed_worker_fails_only_its_model(tmp_path):
    tool, worker, pipe = stalled_batch(tmp_path)
    os.kill(worker, signal.SIGKILL)
    stdout, stderr = tool.communicate(timeout=60)
    os.close(pipe)
    assert (tool.returncode, "stalls.onnx: the process" in stderr) == (2, True)
    assert "nearest-floor.onnx: 1 Resize node, no faults" in stdout


def test_signal_ends_the_workers_too(tmp_path):
    tool, worker, pipe = stalled_batch(tmp_path)
    tool.terminate()
    tool.communicate(timeout=60)
    os.close(pipe)
    assert tool.returncode == -signal.SIGTERM
    assert not Path(f"/proc/{worker}").exists()


def shun_signals():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())


@pytest.mark.parametrize("prepare", [None, shun_signals])
def test_worker_writes_nothing_once_its_parent_is_killed(prepare, tmp_path):
    tool, _, pipe = stalled_batch(tmp_path, f"--output-dir={tmp_path}/out", preexec_fn=prepare)
    tool.kill()
    tool.wait()
    with contextlib.suppress(BrokenPipeError):
        os.write(pipe, BROKEN.read_bytes())
    os.close(pipe)
    # The worker shares the tool's streams, so this waits for it too.
    tool.communicate(timeout=60)
    assert not (tmp_path / "out").exists()


def test_worker_undoes_its_write_when_its_parent_is_killed(models, tmp_path):
    stops_at_first_write = {
        "LD_PRELOAD": str(ROOT / "build/tests/libwrite-faults.so"),
        "FAULT_AT": "1",
        "FAULT_SIGNAL": str(int(signal.SIGSTOP)),
    }
    command = [BINARY, models, "-j1", "--output-dir", tmp_path / "out"]
    tool = subprocess.Popen(command, stdout=subprocess.PIPE, env=stops_at_first_write)
    while not files_under(tmp_path / "out"):
        assert tool.poll() is None
        time.sleep(0.01)
    worker = child_of(tool.pid)
    while "State:\tT" not in Path(f"/proc/{worker}/status").read_text():
        time.sleep(0.01)
    tool.kill()
    tool.wait()
    os.kill(worker, signal.SIGCONT)
    tool.communicate(timeout=60)
    assert files_under(tmp_path / "out") == []


@pytest.mark.parametrize("inputs", [[VALID], [VALID, BROKEN]])
def test_onnx_runtime_does_not_outlive_a_killed_tool(inputs, tmp_path):
    os.mkfifo(tmp_path / "stalls.so")
    command = [BINARY, "--check", "-j1", *inputs, "--verify-library", tmp_path / "stalls.so"]
    tool = subprocess.Popen(command)
    with open(tmp_path / "stalls.so", "wb") as pipe:
        tool.kill()
        tool.wait()
        # A pipe signals an error once its last reader, the process that loads it, has gone.
        watcher = select.poll()
        watcher.register(pipe, select.POLLERR)
        assert watcher.poll(60_000)
