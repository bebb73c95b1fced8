"""tools/dev bench [NAME...]: prints Markdown tables, and exits 1 if a goal is missed."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.benchmarks import (
    batch,
    computed,
    files,
    forms,
    graphs,
    in_memory,
    profiles,
    resamplers,
    steps,
    survey,
    whole_models,
)
from tests.benchmarks.measure import ROOT

BENCHMARKS: dict[str, Callable[[Path], bool]] = {
    "files": files.run,
    "peers": files.run_peers,
    "large-peers": partial(files.run_peers, large=True),
    "in-memory": in_memory.run,
    "graphs": graphs.run,
    "forms": forms.run,
    "computed": computed.run,
    "resamplers": resamplers.run,
    "yolo": whole_models.run_yolo,
    "faster": whole_models.run_faster,
    "faster-nodes": forms.run_faster,
    "steps": steps.run,
    "batch": batch.run,
    "survey": survey.run,
    "profiles": profiles.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev bench")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="default all: " + ", ".join(BENCHMARKS)
    )
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    met = True
    for name in names:
        # Under build/, since a temporary folder may be in memory, where nothing is synced.
        with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
            print(f"\n## {name}\n", flush=True)
            met &= BENCHMARKS[name](Path(folder))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
