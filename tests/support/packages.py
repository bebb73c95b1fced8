"""What `tools/dev package` writes."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from tests.support.tool import ROOT, run_tool

DIST = ROOT / "build/dist"
WHEEL_TAGS = {
    "linux-x86_64": "manylinux_2_28_x86_64",
    "linux-aarch64": "manylinux_2_28_aarch64",
    "windows-x86_64": "win_amd64",
    "macos-arm64": "macosx_13_0_arm64",
}


@cache
def packaged(platform: str) -> str:
    """Builds it, and returns the version."""
    subprocess.run([ROOT / "tools/dev", "package", platform], check=True)
    return run_tool("--version").stdout.split()[1]


def wheel_of(platform: str) -> Path:
    return DIST / f"onnx_resize_fix-{packaged(platform)}-py3-none-{WHEEL_TAGS[platform]}.whl"


def archive_of(platform: str) -> Path:
    extension = "zip" if platform.startswith("windows") else "tar.gz"
    return DIST / f"onnx-resize-fix-{packaged(platform)}-{platform}.{extension}"


def unpack(platform: str, folder: Path) -> Path:
    """Returns the archive's own folder, in `folder`."""
    options = {} if platform.startswith("windows") else {"filter": "data"}
    shutil.unpack_archive(archive_of(platform), folder, **options)
    return folder / f"onnx-resize-fix-{packaged(platform)}-{platform}"
