"""A runner is someone else's program."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.conformance.runners import Runner, spoiled
from tests.support.tool import BINARY, VALID, run_tool

# Each child writes its number: one stays in the runner's group, and one leaves it and its parent.
CHILDREN = """trap '' TERM
sleep 600 & echo $! >>"$PIDS"
(setsid sleep 600 & echo $! >>"$PIDS")
echo $$ >>"$PIDS"
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PIDS", str(tmp_path / "pids"))
    yield folder
    assert list(folder.iterdir()) == []


def script(text):
    return Runner(["sh", "-c", text, "runner"]).flags


def pids():
    path = Path(os.environ["PIDS"])
    return path.read_text().split() if path.exists() else []


def alive():
    return [pid for pid in pids() if Path("/proc", pid).exists()]


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--runner", "no-such-runner"], "cannot start 'no-such-runner'"),
        (["--runner", ""], "names no command"),
        (["--runner", "run 'this"], "not closed"),
        (script("echo no device; exit 7"), "exited with status 7: no device"),
        (script("kill -SEGV $$"), "crashed"),
        (script("true"), "wrote neither"),
        ([*script("sleep 600"), "--verify-timeout=0.5"], "no answer within 0.5 s"),
        ([*script("yes"), "--verify-timeout=0.5"], "no answer within 0.5 s"),
        (script("head -c 50000000 /dev/zero | tr '\\0' x; exit 1"), "xxx ... xxx"),
        (script('echo nonsense >"$1/output_0.npy"'), "it is no .npy file"),
        (script('head -c 200 "$1/input_0.npy" >"$1/output_0.npy"'), "cannot be read"),
        (script('mkfifo "$1/output_0.npy"'), "not a regular file"),
        (script('cp "$1/input_0.npy" "$1/output_0.npy"'), "its output differs"),
        (script('printf "\\033[2Jbad" >"$1/error.txt"'), "\\x1b[2Jbad"),
    ],
)
def test_runner_that_does_not_work_is_its_own_fault(flags, said, scratch, tmp_path):
    result = run_tool(VALID, "-o", tmp_path / "out.onnx", *flags)
    assert result.status == 2
    assert said in result.stderr
    assert len(result.stderr) < 1000
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize(("way", "said"), [("crash", "crashed"), ("hang", "no answer")])
def test_crash_or_hang_on_a_node_is_a_refusal(way, said, scratch, tmp_path):
    flags = [*spoiled(f"{way}=Resize").flags, "--verify-timeout=5"]
    result = run_tool(VALID, "-o", tmp_path / "out.onnx", *flags)
    assert (result.status, result.rules) == (0, ["target-refuses"])
    assert said in result.stdout
    assert ("the runner has" in result.stderr) or way == "crash"


def test_folders_behind_a_crash_are_tried_alone(scratch, tmp_path):
    result = run_tool(VALID, "-o", tmp_path / "out.onnx", *spoiled("ceil", "crash=Gather").flags)
    assert result.status == 0
    assert b"Gather" not in (tmp_path / "out.onnx").read_bytes()


def test_device_that_goes_away_is_the_fault_of_the_runner(scratch, tmp_path):
    once = script(f'mkdir {tmp_path}/used && exec {spoiled().flags[1]} "$@"')
    result = run_tool("--check", VALID, *once)
    assert (result.status, "one Relu and no Resize" in result.stderr) == (2, True)


def test_nothing_is_expanded(scratch):
    result = run_tool("--check", VALID, "--runner", """echo $HOME * a\\ b"c d"'e' ; true""")
    assert "$HOME * a bc de ; true /" in result.stderr


def test_children_end_with_the_runner(scratch):
    assert run_tool("--check", VALID, *script(CHILDREN)).status == 2
    assert (len(pids()), alive()) == (3, [])


@pytest.mark.parametrize("models", [1, 2])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_leaves_no_process_or_folder(number, models, scratch, tmp_path):
    for index in range(models):
        (tmp_path / f"{index}.onnx").write_bytes(VALID.read_bytes())
    command = [BINARY, "--check", *tmp_path.glob("*.onnx"), *script(CHILDREN + "wait")]
    with subprocess.Popen(
        command,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as tool:
        wait_until(lambda: len(pids()) == 3)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(tool.pid, number)
    assert tool.returncode == -number
    if number == signal.SIGKILL:
        wait_until(lambda: not alive() and not list(scratch.iterdir()))
    assert alive() == []
