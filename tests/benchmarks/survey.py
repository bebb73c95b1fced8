"""--survey beside --check."""

import statistics
from functools import partial
from pathlib import Path

from tests.benchmarks.measure import TOOL, YOLO, medians, print_header, print_row, seconds, verdict

CORPUS = YOLO.parents[1]
GOAL = 5


def times_for(path: Path) -> tuple[float, float]:
    times = medians(
        {mode: partial(seconds, [TOOL, mode, path], (0, 1)) for mode in ("--survey", "--check")},
        rounds=3,
    )
    return times["--survey"], times["--check"]


def run(_folder: Path) -> bool:
    if not CORPUS.is_dir():
        print("skipped: ../shared/corpus is absent")
        return True
    times = {path: times_for(path) for path in sorted(CORPUS.rglob("*.onnx"))}
    ratios = {path: survey / check for path, (survey, check) in times.items()}
    worst = max(ratios, key=ratios.__getitem__)
    whole = times_for(CORPUS)
    print_header("Models", "`--survey`", "`--check`", "Ratio")
    for name, (survey, check) in (
        ("YOLOv8n", times[YOLO]),
        (f"The worst alone, `{worst.name}`", times[worst]),
        (f"All {len(times)} in one run", whole),
    ):
        print_row(name, f"{survey:.3f} s", f"{check:.3f} s", f"{survey / check:.1f}")
    within = sum(ratio <= GOAL for ratio in ratios.values())
    median = statistics.median(ratios.values())
    print(f"\nAlone, the median is {median:.1f}; {within} are within {GOAL}.")
    met = within == len(ratios) and whole[0] <= GOAL * whole[1]
    print(verdict(f"Goal: {GOAL} times", met))
    return met
