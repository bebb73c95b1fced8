"""Times whole processes, in turns, so that each sees the same machine."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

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


def medians(jobs: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            times[name].append(job())
    return {name: statistics.median(values) for name, values in times.items()}


def peak_mib(command: Command) -> float:
    """Polls the process's own high-water mark: rusage would count this interpreter's too."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if found := re.search(
                r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()
            ):
                peak = max(peak, int(found[1]))
            time.sleep(0.001)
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
