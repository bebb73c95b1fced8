"""Each way to install, tried outside the checkout.

`tools/dev test tests/install` runs the fast ones, and `tools/dev slow` the rest.
"""

import os
import shutil
import subprocess
import sys

import onnx
import pytest

from tests.support import runtime
from tests.support.tool import BROKEN, ROOT, VALID, environment_of

# What a plain machine has: no conda, and none of our environments.
PLAIN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
    "PATH": "/usr/bin:/bin"
}


def pytest_xdist_auto_num_workers():
    """These tests share the packages in build/dist, so they run in one process."""
    return 0


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_venv(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def assert_repairs(away, tmp_path, program, path=""):
    assert "1 fault fixed" in away(
        program, "models/quantized-scales.onnx", "-o", "fixed.onnx", path=path
    )
    assert runtime.run(tmp_path / "work/fixed.onnx", runtime.noise(onnx.load(BROKEN)))[0].shape == (
        1,
        3,
        8,
        8,
    )


@pytest.fixture
def away(tmp_path):
    """Runs a command in a folder of samples, with the checkout and its toolchain out of reach."""
    folder = tmp_path / "work"
    (folder / "models").mkdir(parents=True)
    for sample in (BROKEN, VALID):
        shutil.copy(sample, folder / "models")
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    hidden = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        hide,
        "sh",
        ROOT,
        environment_of(),
    ]
    if subprocess.run([*hidden, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this machine allows no mount namespace, which would hide the checkout")
    return lambda *command, path="": run(
        *hidden, *command, cwd=folder, env=PLAIN | {"PATH": f"{path}:{PLAIN['PATH']}".lstrip(":")}
    )
