"""tools/dev conformance [BACKEND...]"""

import argparse
import sys

from tests.conformance import backend_map
from tests.conformance.backends import BACKENDS
from tests.conformance.suite import run_suite


def main():
    parser = argparse.ArgumentParser(prog="tools/dev conformance")
    names = ", ".join(backend.name for backend in BACKENDS)
    parser.add_argument(
        "backends", nargs="*", metavar="BACKEND", help=f"a name or its start; default all: {names}"
    )
    parser.add_argument(
        "--static", type=int, default=backend_map.STATIC, help="nodes with static shapes"
    )
    parser.add_argument(
        "--dynamic", type=int, default=backend_map.DYNAMIC, help="nodes with dynamic shapes"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--write-map", action="store_true", help="put the results into docs/backends.md"
    )
    arguments = parser.parse_args()
    for prefix in arguments.backends:
        if not any(backend.name.startswith(prefix) for backend in BACKENDS):
            parser.error(f"no backend is named {prefix}")
    draw = (arguments.static, arguments.dynamic, arguments.seed)
    if arguments.write_map and draw != (backend_map.STATIC, backend_map.DYNAMIC, 0):
        parser.error("the map holds the default draw, so that its rows compare")

    print(backend_map.HEADER)
    failed = False
    for backend in BACKENDS:
        if not backend.name.startswith(tuple(arguments.backends or [""])):
            continue
        tally = run_suite(backend, *draw)
        print(backend_map.row_of(backend, tally.counts), flush=True)
        for failure in tally.failures:
            print(f"{backend.name}: {failure}\n", file=sys.stderr)
            failed = True
        if arguments.write_map:
            backend_map.record(backend, tally)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
