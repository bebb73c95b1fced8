"""tools/dev conformance [BACKEND...]"""

import argparse
import sys

from tests.conformance.backends import BACKENDS
from tests.conformance.suite import run_suite

COLUMNS = [
    "right",
    "refused",
    "wrong",
    "right after",
    "reported",
    "not foretold",
    "left alone",
    "dynamic right",
    "dynamic pinned",
]


def main():
    parser = argparse.ArgumentParser(prog="tools/dev conformance")
    parser.add_argument(
        "backends",
        nargs="*",
        metavar="BACKEND",
        help="a name or its start; default all: " + ", ".join(backend.name for backend in BACKENDS),
    )
    parser.add_argument("--static", type=int, default=200, help="nodes with static shapes")
    parser.add_argument("--dynamic", type=int, default=50, help="nodes with dynamic shapes")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for prefix in arguments.backends:
        if not any(backend.name.startswith(prefix) for backend in BACKENDS):
            parser.error(f"no backend is named {prefix}")

    print("| backend | " + " | ".join(COLUMNS) + " |\n|---" + "|--:" * len(COLUMNS) + "|")
    failed = False
    for backend in BACKENDS:
        if not backend.name.startswith(tuple(arguments.backends or [""])):
            continue
        tally = run_suite(backend, arguments.static, arguments.dynamic, arguments.seed)
        print(
            f"| {backend.name} | "
            + " | ".join(str(tally.counts[column]) for column in COLUMNS)
            + " |",
            flush=True,
        )
        for failure in tally.failures:
            print(f"{backend.name}: {failure}\n", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
