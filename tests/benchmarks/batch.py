"""Many small models in one run."""

import shutil
from functools import partial
from pathlib import Path

from tests.benchmarks.measure import (
    ROOT,
    TOOL,
    Command,
    medians,
    peak_mib,
    print_header,
    print_row,
    seconds,
    verdict,
)


def into_empty(command: Command, output: Path) -> float:
    shutil.rmtree(output, ignore_errors=True)
    return seconds(command)


def run(folder: Path) -> bool:
    print_header("Models", "Each, written", "Each, `--check`", "Largest process")
    output = folder / "out"
    each, resident = {}, {}
    for count in (1_000, 10_000):
        models = folder / str(count)
        for index in range(count):
            path = models / f"{index // 100}/{index}.onnx"
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / "models/quantized-scales.onnx", path)
        fix: Command = [TOOL, models, "--output-dir", output]
        times = medians(
            {
                "fix": partial(into_empty, fix, output),
                "check": partial(seconds, [TOOL, "--check", models], (1,)),
            },
            rounds=3,
        )
        each[count], resident[count] = times["fix"] / count * 1e3, peak_mib(fix)
        print_row(
            f"{count:,}",
            f"{each[count]:.2f} ms",
            f"{times['check'] / count * 1e3:.2f} ms",
            f"{resident[count]:.0f} MiB",
        )
    met = each[1_000] <= 5 and resident[10_000] <= 1.25 * resident[1_000]
    print("\n" + verdict("Goal: 5 ms each, and at most 1.25 times the memory", met))
    return met
