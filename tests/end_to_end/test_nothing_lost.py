"""Whatever goes wrong while writing, the old output is whole or the new one is."""

import ctypes
import itertools
import os
import resource
import shutil
import signal
import subprocess

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.external import INPUTS, expected_output, save_external
from tests.support.tool import BINARY, ROOT, run_tool

OLD, NEW = 1, 2
FAULTS = {"LD_PRELOAD": str(ROOT / "build/tests/libwrite-faults.so")}


@pytest.fixture
def source(tmp_path):
    return save_external(tmp_path / "new/model.onnx", bias=NEW, one_file=False)


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out").mkdir()
    old = save_external(tmp_path / "old/model.onnx", bias=OLD, one_file=False)
    assert run_tool(old, "-o", tmp_path / "out/fixed.onnx").status == 0
    return tmp_path / "out/fixed.onnx"


def version_of(output):
    (actual,) = runtime.run(output, INPUTS)
    return next(bias for bias in (OLD, NEW) if np.array_equal(actual, expected_output(bias)))


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write(source, output, **options):
    return subprocess.run(
        [BINARY, source, "-o", output], capture_output=True, check=False, **options
    )


@pytest.mark.parametrize("sent", [0, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_fault_at_each_write_in_turn(sent, source, output, tmp_path):
    before = snapshot(output.parent)
    pristine = shutil.copytree(output.parent, tmp_path / "pristine")
    survivors = []
    for call in itertools.count(1):
        mark = tmp_path / f"struck-{call}"
        faults = FAULTS | {
            "FAULT_AT": str(call),
            "FAULT_SIGNAL": str(int(sent)),
            "FAULT_MARK": str(mark),
        }
        done = write(
            source,
            output,
            env=faults,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        survivors.append(version_of(output))
        if not mark.exists():
            break
        assert done.returncode == (-sent if sent else {OLD: 2, NEW: 0}[survivors[-1]])
        if sent != signal.SIGKILL:
            assert not any(name.endswith(".tmp") for name in os.listdir(output.parent))
            assert survivors[-1] == NEW or snapshot(output.parent) == before
        if done.returncode == 2:
            assert b"No space left on device" in done.stderr
        shutil.rmtree(output.parent)
        shutil.copytree(pristine, output.parent)
    assert survivors.count(OLD) >= 5
    assert survivors[-1] == NEW


def test_copies_without_the_kernels_help(source, output):
    assert (
        write(
            source, output, env=FAULTS | {"FAULT_NO_KERNEL_COPY": "1", "FAULT_AT": "1000"}
        ).returncode
        == 0
    )
    assert version_of(output) == NEW


def test_weights_inside_that_move_by_a_few_bytes(source, tmp_path):
    model = onnx.load(source)
    large = np.random.default_rng(0).random(500_000, np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(large, "large"))
    onnx.save(model, tmp_path / "whole.onnx")
    output = tmp_path / "fixed.onnx"
    for call in itertools.count(1):
        done = write(tmp_path / "whole.onnx", output, env=FAULTS | {"FAULT_AT": str(call)})
        assert (done.returncode, output.exists()) in [(0, True), (2, False)]
        if output.exists():
            break
    assert version_of(output) == NEW
    (kept,) = (each for each in onnx.load(output).graph.initializer if each.name == "large")
    assert kept.raw_data == large.tobytes()
    in_parts = FAULTS | {"FAULT_SHORT": "1", "FAULT_AT": "1000"}
    assert write(tmp_path / "whole.onnx", tmp_path / "parts.onnx", env=in_parts).returncode == 0
    assert (tmp_path / "parts.onnx").read_bytes() == output.read_bytes()
    assert write(tmp_path / "whole.onnx", "-").stdout == output.read_bytes()


def test_file_size_limit(source, output):
    before = snapshot(output.parent)
    done = write(
        source,
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert done.returncode == 2
    assert b"File too large" in done.stderr
    assert snapshot(output.parent) == before


def obey_permissions():
    """Root ignores them, unless the child gives up CAP_DAC_OVERRIDE."""
    drop_from_bounding_set, dac_override = 24, 1
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0)


def test_read_only_folder(source, output):
    before = snapshot(output.parent)
    output.parent.chmod(0o555)
    done = write(source, output, preexec_fn=obey_permissions)
    output.parent.chmod(0o755)
    assert done.returncode == 2
    assert b"Permission denied" in done.stderr
    assert snapshot(output.parent) == before


def test_replacing_keeps_permissions_and_a_new_file_follows_the_umask(source, output):
    for path in output.parent.iterdir():
        path.chmod(0o640)
    assert write(source, output).returncode == 0
    assert {path.stat().st_mode & 0o777 for path in output.parent.iterdir()} == {0o640}
    assert write(source, source.with_name("new.onnx"), umask=0o022).returncode == 0
    assert source.with_name("new.onnx").stat().st_mode & 0o777 == 0o644
