"""The scripts of action.yml, with the folders that each system's runner has.

tests/install runs them with a real wheel, and the release workflow on the real systems.
"""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.support.tool import BINARY, BROKEN, ROOT

INSTALL, CHECK = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
# The Python on the PATH, the folder of a virtual environment's programs, and their suffix.
SYSTEMS = {
    "Linux": ("python3", "bin", ""),
    "macOS": ("python3", "bin", ""),
    "Windows": ("python", "Scripts", ".exe"),
}


def run_step(step, system, folder, **inputs):
    """Without the builtins that Bash 3.2 lacks. RESIZE_FIX_BASH may name a real Bash 3.2."""
    python, scripts, suffix = SYSTEMS[system]
    tools = folder / "tools"
    if not tools.exists():
        tools.mkdir()
        for name in ("xargs", "printf", "mkdir", "ln"):
            (tools / name).symlink_to(shutil.which(name))
        (tools / python).write_text(
            "#!/bin/sh\n"
            f'case $2 in venv) mkdir -p "$3/{scripts}" && ln -sf "$0" "$3/{scripts}/python" ;;\n'
            f'pip) [ -e "$5" ] && ln -s "{BINARY}" "${{0%/*}}/onnx-resize-fix{suffix}" ;; esac\n'
        )
        (tools / python).chmod(0o755)
    variables = {name: inputs.get(name, "") for name in step["env"]}
    variables |= {"RUNNER_OS": system, "RUNNER_TEMP": str(folder / "a b"), "PATH": str(tools)}
    script = "enable -n mapfile readarray 2>/dev/null || true\n" + step["run"]
    bash = os.environ.get("RESIZE_FIX_BASH") or shutil.which("bash")
    command = [bash, "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("system", SYSTEMS)
def test_action_installs_once_and_checks(system, tmp_path):
    (tmp_path / "tool.whl").touch()
    for _ in range(2):
        done = run_step(INSTALL, system, tmp_path, SOURCE="tool.whl")
        assert done.returncode == 0, done.stderr
    (tmp_path / "my models").mkdir()
    shutil.copy(BROKEN, tmp_path / "my models")
    done = run_step(CHECK, system, tmp_path, PATHS="'my models'\n", TARGET="ort-cpu")
    assert done.returncode == 1, done.stderr
    assert "::error file=my models/quantized-scales.onnx,title=RF201" in done.stdout
    done = run_step(CHECK, system, tmp_path, PATHS=".", ARGS="--select 'baked-batch'")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


@pytest.mark.parametrize("system", ["macOS", "Windows"])
def test_action_asks_for_a_wheel_where_it_cannot_compile(system, tmp_path):
    done = run_step(INSTALL, system, tmp_path)
    assert (done.returncode, "set the input 'source'" in done.stdout) == (2, True)
