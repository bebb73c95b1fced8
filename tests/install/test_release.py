"""The released wheel and archive. Their build compiles onnx and Protobuf from source."""

import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import yaml

from tests.install.conftest import assert_repairs, new_venv, run
from tests.support import nodes, runtime
from tests.support.oracle import Node
from tests.support.packages import unpack, wheel_of
from tests.support.tool import ROOT, environment_of
from tests.support.worker import Worker

pytestmark = pytest.mark.slow

NATIVE = "linux-x86_64"
RECIPES = ROOT / "docs/recipes"


def test_archive_can_be_moved_and_needs_only_glibc(away, tmp_path):
    moved = unpack(NATIVE, tmp_path).rename(tmp_path / "any where")
    program = moved / "bin/onnx-resize-fix"
    assert_repairs(away, tmp_path, program)
    dynamic = run(environment_of() / "bin/x86_64-conda-linux-gnu-readelf", "-d", program)
    needed = set(re.findall(r"NEEDED.*\[([\w-]+)", dynamic))
    assert {"libc"} <= needed <= {"libc", "libm", "libdl", "libpthread", "ld-linux-x86-64"}
    assert "PATH)" not in dynamic
    licensed = {path.name for path in (moved / "share/licenses/onnx-resize-fix").iterdir()}
    assert {
        "LICENSE",
        "onnx",
        "libprotobuf",
        "libabseil",
        "libcxx",
        "cli11",
        "spdlog",
        "fmt",
        "nlohmann_json",
        "tomlplusplus",
    } <= licensed
    samples = {path.name for path in (moved / "share/onnx-resize-fix/models").iterdir()}
    assert samples == {"nearest-floor.onnx", "quantized-scales.onnx", "segmenter.onnx"}
    assert (moved / "share/man/man1/onnx-resize-fix.1").read_text() == run(program, "--man")
    completions = moved / "share/bash-completion/completions/onnx-resize-fix"
    assert completions.read_text() == run(program, "--completions", "bash")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The wheel with its extra, beside an onnx and a protobuf that are not the ones inside it."""
    scripts = new_venv(tmp_path_factory.mktemp("venv"))
    pins = [
        "onnx==1.17.0",
        "protobuf==4.25.8",
        "onnxruntime==1.26.0",
        "sympy==1.14.0",
        "ml_dtypes==0.5.3",
    ]
    run(scripts / "pip", "install", f"{wheel_of(NATIVE)}[verify]", *pins)
    return scripts


def test_wheel_puts_the_command_on_the_path_and_verifies_with_its_extra(installed, away, tmp_path):
    assert_repairs(away, tmp_path, "onnx-resize-fix", path=installed)
    assert "verified: with ONNX Runtime 1.26.0" in away(
        installed / "onnx-resize-fix", "--check", "--verify", "models/nearest-floor.onnx"
    )


def test_wheel_in_a_folder_verifies_with_the_python_that_calls_it(installed, away, tmp_path):
    run(installed / "pip", "install", "--target", tmp_path / "packages", wheel_of(NATIVE))
    module = [
        "env",
        f"PYTHONPATH={tmp_path}/packages",
        installed / "python",
        "-m",
        "onnx_resize_fix",
    ]
    assert "verified: with ONNX Runtime 1.26.0" in away(
        *module, "--check", "--verify", "models/nearest-floor.onnx"
    )


def test_wheel_has_the_samples_and_its_metadata(installed, away):
    script = """
import onnx_resize_fix as tool
from importlib.metadata import metadata
assert tool.check(tool.SAMPLES / "segmenter.onnx", target="opencv")["exit_status"] == 1
about = metadata("onnx-resize-fix")
assert (about["License-Expression"], about["Version"]) == ("Apache-2.0", tool.__version__)
print(about["Description"])
"""
    readme = away(installed / "python", "-c", script)
    assert "--verify-on opencv" in readme
    assert "](docs/" not in readme


def test_wheel_has_fix_and_check(installed, away):
    script = """
import json, onnx, onnx_resize_fix as tool
found = tool.check("models", target=["ort-cpu", "qnn-htp"], unsafe_fixes=False)
shapes = {"image": (1, 3, 4, 4)}
fixed = tool.fix("models/quantized-scales.onnx", "-out.onnx", verify=True, input_shape=shapes)
verdict = fixed["models"][0]["verification"]["verdict"]
onnx.checker.check_model("-out.onnx")
try:
    tool.check("models", target="qualcomm")
except ValueError as error:
    print(json.dumps([found["summary"]["faulty"], verdict, str(error)[:14]]))
"""
    assert json.loads(away(installed / "python", "-c", script)) == [2, "verified", "unknown target"]


def test_wheel_surveys_explains_and_keeps_a_baseline(installed, away):
    script = """
import onnx_resize_fix as tool
(row,) = tool.survey("models/nearest-floor.onnx", target="qnn")["models"][0]["survey"]
assert (row["target"], row["verdict"]) == ("qnn-htp", "fixable")
assert tool.check("models", write_baseline="known.json")["exit_status"] == 0
assert tool.check("models", baseline="known.json")["exit_status"] == 0
assert tool.check("models", baseline="known.json", target="qnn")["exit_status"] == 1
assert "RF201" in tool.explain("upsamplebase.h:442 'Linear' mode only supports:")
print(tool.html("models"))
"""
    assert away(installed / "python", "-c", script).startswith("<!DOCTYPE html>")


def test_batch_recipe(installed, away, tmp_path):
    printed = away(
        installed / "python",
        shutil.copy(RECIPES / "convert_all.py", tmp_path),
        "models",
        "out",
        "opencv",
        "ncnn",
    )
    assert printed.count(": fixed") == len(list(tmp_path.glob("work/out/*/*.onnx"))) == 4


def test_quantizing_recipe_gives_a_model_that_is_right_on_the_npu(installed, away, tmp_path):
    # The quantizer leaves a Resize alone unless a quantized operator feeds it.
    node = Node([1, 3, 4, 4], scales=[1, 1, 2, 2], attributes={"nearest_mode": "floor"})
    model = nodes.between_convolutions(nodes.model_of(node), node)
    onnx.save(model, tmp_path / "float.onnx")
    inputs = runtime.noise(model)
    np.savez(tmp_path / "sample.npz", **inputs)
    recipe = shutil.copy(RECIPES / "quantize_for_qnn.py", tmp_path)
    away(
        installed / "python",
        recipe,
        tmp_path / "float.onnx",
        "npu.onnx",
        tmp_path / "sample.npz",
    )
    assert "QuantizeLinear" in {
        node.op_type for node in onnx.load(tmp_path / "work/npu.onnx").graph.node
    }
    with Worker("qnn", "qnn_htp") as npu:
        np.testing.assert_allclose(
            npu.run(tmp_path / "work/npu.onnx", inputs)[0],
            runtime.run(model, inputs)[0],
            atol=2 / 255,
        )


def test_steps_of_the_github_workflow(away, tmp_path):
    install, check = re.findall(r"run: (.*)", (RECIPES / "github-actions.yml").read_text())
    scripts = new_venv(tmp_path / "venv")
    away(
        "env",
        f"SOURCE={shutil.copy(wheel_of(NATIVE), tmp_path)}",
        "sh",
        "-c",
        install,
        path=scripts,
    )
    printed = away("sh", "-c", f"{check}; echo exit $?", path=scripts)
    assert "::error file=models/quantized-scales.onnx,title=RF201" in printed
    assert printed.endswith("exit 1\n")


def test_steps_of_the_github_action(away, tmp_path):
    install, check = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    wheel = shutil.copy(wheel_of(NATIVE), tmp_path)
    python = Path(sys.base_prefix, "bin")

    def step(step, **inputs):
        variables = {name: inputs.get(name, "") for name in step["env"]}
        variables |= {"RUNNER_TEMP": tmp_path, "RUNNER_OS": "Linux"}
        words = [f"{name}={value}" for name, value in variables.items()]
        script = 'bash -eo pipefail -c "$0"; echo exit $?'
        return away("env", *words, "sh", "-c", script, step["run"], path=python)

    assert step(install, SOURCE=wheel).endswith("exit 0\n")
    (tmp_path / "work/models").rename(tmp_path / "work/my models")
    printed = step(check, PATHS="'my models'", TARGET="qnn", ARGS="--ignore quantized-scales -q")
    assert re.findall(r"^::(\w+) file=my models/(.*?),title=(\w+)", printed, re.M) == [
        ("error", "quantized-scales.onnx", "RF501"),
        ("warning", "nearest-floor.onnx", "RF503"),
    ]
    assert printed.endswith("exit 1\n")
    assert step(check, PATHS="'my models/nearest-floor.onnx'") == "exit 0\n"
