"""Runs a shell script on this machine, or in the tree that has Wine."""

import os
import subprocess

from tests.support.tool import ROOT, environment_of

# Debian's qemu-user and libc6-arm64-cross.
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def run_script(script, folder, with_wine=False):
    """Wine sees only `folder` and the checkout."""
    command, variables = ["bash", "-c", script], dict(os.environ)
    if with_wine:
        command.insert(0, ROOT / "tests/wine/run")
        variables["WINE_TREE"] = str(environment_of("wine"))
    return subprocess.run(
        command,
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
