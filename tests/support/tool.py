"""Runs the built tool as a user would."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "build/bin/onnx-resize-fix"
SHARED = ROOT.parent / "shared"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def rules(self) -> list[str]:
        return re.findall(r"^\w+\[RF\d+ ([\w-]+)\]", self.stdout, re.MULTILINE)


def run_tool(*arguments: object) -> Result:
    done = subprocess.run(
        [BINARY, *map(str, arguments)], capture_output=True, text=True, check=False, timeout=120
    )
    return Result(done.returncode, done.stdout, done.stderr)


@cache
def python_of(environment: str) -> str:
    """The interpreter of tools/environments/NAME.txt, installed if need be."""
    command = [str(ROOT / "tools/dev"), "python", environment]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
