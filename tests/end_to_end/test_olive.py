"""The pass for Olive, in a real workflow."""

import os
import re
import shutil
import subprocess

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.team import PLAIN, chain, save
from tests.support.text_models import operators_of
from tests.support.tool import BINARY, ROOT, VALID, python_of

pytestmark = pytest.mark.slow

(EXAMPLE,) = re.findall(
    r"```python\n(from olive.*?)```", (ROOT / "docs/python.md").read_text(), re.S
)


def run_workflow(script, folder):
    start = f"import onnx_resize_fix; onnx_resize_fix.BINARY = {str(BINARY)!r}\n"
    variables = {"PYTHONPATH": str(ROOT / "tools/packaging"), "OLIVE_DISABLE_TELEMETRY": "1"}
    return subprocess.run(
        [python_of("olive"), "-c", start + script],
        cwd=folder,
        env=os.environ | variables | {"HOME": str(folder)},
        capture_output=True,
        text=True,
    )


def test_example_of_the_manual(tmp_path):
    shutil.copytree(ROOT / "models", tmp_path / "models")
    done = run_workflow(EXAMPLE, tmp_path)
    assert done.returncode == 0, done.stderr
    (fixed,) = (tmp_path / "fixed").rglob("*.onnx")
    assert operators_of(fixed) == {"Gather"}
    inputs = runtime.noise(onnx.load(VALID))
    np.testing.assert_array_equal(runtime.run(fixed, inputs), runtime.run(VALID, inputs))


def test_target_may_be_a_list(tmp_path):
    shutil.copytree(ROOT / "models", tmp_path / "models")
    done = run_workflow(EXAMPLE.replace('"qnn-htp"', '["opencv", "qnn-htp"]'), tmp_path)
    assert done.returncode == 0, done.stderr
    assert operators_of(next((tmp_path / "fixed").rglob("*.onnx"))) == {"Gather"}


def test_execution_provider_is_the_target_and_a_fault_that_remains_gives_no_model(tmp_path):
    (tmp_path / "models").mkdir()
    save(tmp_path / "models/nearest-floor.onnx", chain(PLAIN, shape="n,3,h,w"))
    system = """"target": {"type": "LocalSystem", "accelerators": [
        {"device": "npu", "execution_providers": ["QNNExecutionProvider"]}]}, "output_dir\""""
    script = EXAMPLE.replace(', "target": "qnn-htp"', "").replace('"output_dir"', system)
    done = run_workflow(script, tmp_path)
    assert re.search("qnn-htp.* refuses shapes that are not static", done.stdout + done.stderr)
    assert list((tmp_path / "fixed").rglob("*.onnx")) == []
