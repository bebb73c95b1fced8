"""Installs the Windows wheel in a Windows Python under Wine, and runs tests/windows there."""

import shlex
import shutil

from tests.platforms.emulators import run_script
from tests.support.packages import wheel_of
from tests.support.tool import ROOT, environment_of


def test_windows_tests_pass_with_the_installed_wheel(tmp_path):
    shutil.copytree(environment_of("windows-test"), tmp_path / "packages")
    wheel, tests = (
        shlex.quote(f"Z:{path}") for path in (wheel_of("windows-x86_64"), ROOT / "tests/windows")
    )
    # This Python has ONNX Runtime and NumPy.
    script = f"""set -e
        wine /opt/directml/python.exe -m venv --system-site-packages venv
        wine venv/Scripts/python.exe -m pip install --no-index {wheel}
        export PYTHONPATH="Z:$PWD/packages" WINEPATH='Z:\\opt\\directml'
        wine venv/Scripts/python.exe -m pytest --tb=short --basetemp temporary {tests}"""
    done = run_script(script, tmp_path, with_wine=True)
    print(done.stdout)
    assert done.returncode == 0
