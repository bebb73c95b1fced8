"""The installs that compile a released program from a clone of the last commit."""

import shutil
import sys

from tests.install.conftest import PLAIN, assert_repairs, new_venv, run
from tests.support.tool import BROKEN, ROOT


def test_pre_commit_hook(tmp_path):
    run("git", "init", tmp_path)
    shutil.copy(BROKEN, tmp_path / "model.ONNX")
    run("git", "-C", tmp_path, "add", ".")
    command = f"{sys.executable} -m pre_commit try-repo {ROOT} --all-files; echo exit $?"
    printed = run(
        "sh",
        "-c",
        command,
        cwd=tmp_path,
        env=PLAIN | {"PRE_COMMIT_HOME": str(tmp_path / ".git/hooks-cache")},
    )
    assert "model.ONNX: 1 Resize node, 1 fault" in printed
    assert printed.endswith("exit 1\n")


def test_pip_installs_from_git_with_no_conda_and_an_empty_cache(away, tmp_path):
    assert not any(
        shutil.which(name, path=PLAIN["PATH"]) for name in ("conda", "mamba", "micromamba")
    )
    scripts = new_venv(tmp_path / "venv")
    run(
        scripts / "pip",
        "install",
        "--no-cache-dir",
        f"git+file://{ROOT}",
        env=PLAIN | {"ONNX_RESIZE_FIX_CACHE": str(tmp_path / "cache")},
    )
    shutil.rmtree(tmp_path / "cache")
    assert_repairs(away, tmp_path, "onnx-resize-fix", path=scripts)
