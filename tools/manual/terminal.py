"""Runs the manual's commands as a reader would, and keeps the output that pages show current."""

import os
import pty
import re
import shlex
import shutil
import subprocess
import tempfile
import termios
from pathlib import Path

from tests.support.tool import BINARY, ROOT, python_of, read_terminal

COLUMNS = 80
SHOWN = re.compile(r"^\$ onnx-resize-fix (.*)\n((?:(?!\$ |```).*\n)*)", re.M)
# Rounding errors differ from one processor to the next.
ROUNDING_ERROR = re.compile(r"\d(\.\d)?e-\d+")


def variables_with(environment: str) -> dict[str, str]:
    """For a reader whose Python has that environment's backend."""
    return os.environ | {"NO_COLOR": "1", "ONNX_RESIZE_FIX_PYTHON": str(python_of(environment))}


def printed_by(arguments: str, folder: Path, environment: str = "opencv-5") -> str:
    """The command's standard output, on a terminal."""
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, COLUMNS))
    command = ["onnx-resize-fix", *shlex.split(arguments)]
    with subprocess.Popen(
        command,
        executable=BINARY,
        cwd=folder,
        stdout=terminal,
        stderr=subprocess.DEVNULL,
        env=variables_with(environment),
    ):
        os.close(terminal)
        return read_terminal(reader).decode().replace("\r\n", "\n")


def with_current_output(page: str) -> str:
    """Runs each command that starts with "$", in a folder with the sample models."""

    def gist(output: str) -> list[str]:
        return ROUNDING_ERROR.sub("", output).split()

    def refreshed(shown: re.Match[str]) -> str:
        output = printed_by(shown[1], Path(folder))
        is_same = gist(output) == gist(shown[2]) and ROUNDING_ERROR.search(output)
        return shown[0] if is_same else f"$ onnx-resize-fix {shown[1]}\n{output}"

    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "models", Path(folder, "models"))
        shutil.copy(ROOT / "docs/tutorial/segmenter.onnx", folder)
        return SHOWN.sub(refreshed, page)
