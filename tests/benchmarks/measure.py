"""Times whole processes, in turns, so that each sees the same machine."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
TOOL = ROOT / "build/bin/onnx-resize-fix"
YOLO = ROOT.parent / "shared/corpus/exported/yolov8n_op11_static.onnx"

Command = Sequence[str | Path]


@cache
def released() -> Path:
    """The program that `tools/dev package` puts in its archive and wheel."""
    command = [str(ROOT / "tools/packaging/package.sh"), "stage"]
    staged = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Path(staged.strip(), "bin/onnx-resize-fix")


def seconds(command: Command, allowed: tuple[int, ...] = (0,)) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in allowed:
        raise RuntimeError(f"{command} failed:\n{done.stderr.decode()[-2000:]}")
    return time.perf_counter() - start


def rewrite(source: Path, result: Path, *flags: str) -> bool:
    command = [str(TOOL), str(source), "-o", str(result), *flags]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def noise(shape: Sequence[int]) -> NDArray[np.float32]:
    return np.random.default_rng(0).random(shape, np.float32)


def medians(jobs: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            times[name].append(job())
    return {name: statistics.median(values) for name, values in times.items()}


def peak_mib(command: Command) -> float:
    """Of its largest process. A fork starts with its parent's memory, so a bare Python forks it."""
    script = (
        "import os, sys\n"
        "child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])\n"
        "print(f'\\n{os.wait4(child, 0)[2].ru_maxrss}')"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, *command], capture_output=True, check=True
    )
    return int(done.stdout.split()[-1]) / 1024


def empty(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for path in folder.iterdir():
        path.unlink()
    os.sync()


def print_header(*columns: str) -> None:
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def verdict(goal: str, met: bool) -> str:
    return goal if met else f"{goal}: MISSED"
