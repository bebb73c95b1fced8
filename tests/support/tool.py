"""Runs the built tool as a user would."""

import contextlib
import json
import os
import pty
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "build/bin/onnx-resize-fix"
SHARED = ROOT.parent / "shared"
BROKEN = ROOT / "models/quantized-scales.onnx"
VALID = ROOT / "models/nearest-floor.onnx"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def rules(self) -> list[str]:
        return re.findall(r"^\w+\[RF\d+ ([\w-]+)\]", self.stdout, re.MULTILINE)


def run_tool(
    *arguments: object, variables: dict[str, str] | None = None, patience: int = 300
) -> Result:
    command = [BINARY, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=patience, env=variables
    )
    return Result(done.returncode, done.stdout, done.stderr)


def read_terminal(descriptor: int) -> bytes:
    """All that is written to its other end. Linux ends that with an error."""
    shown = b""
    with open(descriptor, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(65536):
            shown += chunk
    return shown


def on_terminal(*arguments, **variables):
    """What the tool shows when both of its streams are a terminal."""
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", **variables}
    with subprocess.Popen([BINARY, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        return read_terminal(ours)


def environment_of(*name: str) -> Path:
    """The folder of the toolchain, or of tools/environments/NAME.*, installed if need be."""
    return installed_environment(*name)


@cache
def installed_environment(*name: str) -> Path:
    command = [str(ROOT / "tools/dev"), "environment", *name]
    return Path(
        subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    )


def python_of(environment: str) -> Path:
    return environment_of(environment) / "bin/python"


def software_gpu() -> dict[str, str]:
    """The variables under which the WebGPU provider runs on the CPU."""
    vulkan = environment_of("vulkan")
    return {
        "LD_LIBRARY_PATH": str(vulkan / "lib"),
        "VK_DRIVER_FILES": str(next(vulkan.glob("share/vulkan/icd.d/lvp_icd*.json"))),
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
    }
