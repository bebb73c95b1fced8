"""Writing a profile of ONNX Runtime, and a fix with a profile beside one with a built-in target."""

import sys
from functools import partial
from pathlib import Path

from tests.benchmarks.measure import (
    ROOT,
    TOOL,
    YOLO,
    medians,
    peak_mib,
    print_header,
    print_row,
    seconds,
    verdict,
)

MOST_SECONDS = 60
MOST_MIB = 512
MOST_RATIO = 1.5


def run(folder: Path) -> bool:
    profile = folder / "ort.json"
    write = [
        str(TOOL),
        "--verify-on=ort-cpu",
        f"--python={sys.executable}",
        f"--write-profile={profile}",
    ]
    taken, peak = seconds(write), peak_mib(write)
    met = taken < MOST_SECONDS and peak < MOST_MIB
    print(
        verdict(f"Writing ONNX Runtime's profile: {taken:.0f} s, {peak:.0f} MiB", met), end="\n\n"
    )
    print_header("Model", "`ort-cpu`", "Its profile", "Ratio")
    for model in filter(Path.exists, [ROOT / "models/nearest-floor.onnx", YOLO]):
        command = [str(each) for each in (TOOL, model, "-o", folder / "fixed.onnx", "--target")]
        targets = {"built in": "ort-cpu", "profile": str(profile)}
        times = medians(
            {name: partial(seconds, [*command, each]) for name, each in targets.items()}, 21
        )
        ratio = times["profile"] / times["built in"]
        met &= ratio <= MOST_RATIO
        cells = [f"{each * 1e3:.1f} ms" for each in times.values()]
        print_row(model.stem, *cells, verdict(f"{ratio:.2f}", ratio <= MOST_RATIO))
    return met
