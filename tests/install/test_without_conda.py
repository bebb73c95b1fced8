"""Where micromamba is installed, nothing else reaches the installer that stands in for it."""

import os
import sys

import pytest

from tests.install.conftest import run
from tests.support.tool import ROOT

# In a process of its own, which leaves as the installer does.
LIST_PACKAGES = """
import asyncio, os, pathlib, sys
from tools.install_conda_environment import packages_for
for package in asyncio.run(packages_for(pathlib.Path(sys.argv[1]))):
    print(package.name.normalized, flush=True)
os._exit(0)
"""


@pytest.mark.parametrize(
    ("file", "needed"),
    [
        ("environment.yml", {"libonnx", "gxx_linux-64"}),
        ("tools/environments/package.yml", {"zig", "pip"}),
        ("tools/environments/python3.12.yml", {"python"}),
    ],
)
def test_finds_the_packages(file, needed, tmp_path):
    variables = os.environ | {"RATTLER_CACHE_DIR": str(tmp_path)}
    assert needed <= set(
        run(sys.executable, "-c", LIST_PACKAGES, file, cwd=ROOT, env=variables).split()
    )
