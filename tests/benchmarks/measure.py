"""Times whole processes, in turns, so that each sees the same machine."""

import contextlib
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
TOOL = ROOT / "build/bin/onnx-resize-fix"
YOLO = ROOT.parent / "shared/corpus/exported/yolov8n_op11_static.onnx"

Command = Sequence[str | Path]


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


def medians(jobs: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            times[name].append(job())
    return {name: statistics.median(values) for name, values in times.items()}


def high_water_kib(process: int) -> int:
    """Of the process or, if larger, of one of its children."""
    peak = 0
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            found = re.search(
                rf"^P?Pid:\s*{process}$.*^VmHWM:\s*(\d+)", status.read_text(), re.M | re.S
            )
            peak = max(peak, int(found[1]) if found else 0)
    return peak


def peak_mib(command: Command) -> float:
    """Polls the process's own high-water mark: rusage would count this interpreter's too."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, high_water_kib(process.pid))
            time.sleep(0.001)
    if peak == 0:
        raise RuntimeError("this system does not show a process's memory")
    return peak / 1024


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
