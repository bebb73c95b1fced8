"""tools/dev property [--seed S] [--count N] [--keep DIR]"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from tests.property.trial import verdicts
from tests.support.tool import ROOT


def main():
    parser = argparse.ArgumentParser(prog="tools/dev property")
    parser.add_argument(
        "--seed", type=int, default=0, help="the first graph's number; the others follow it"
    )
    parser.add_argument("--count", type=int, default=5000, help="how many graphs; default 5000")
    parser.add_argument(
        "--keep",
        type=Path,
        default=ROOT / "build/property",
        metavar="DIR",
        help="where to save the bad results; default build/property",
    )
    arguments = parser.parse_args()
    numbers = range(arguments.seed, arguments.seed + arguments.count)
    in_full = rewritten = bad = empty = 0
    kinds = Counter()
    for verdict in verdicts(numbers, arguments.keep.resolve()):
        in_full += verdict.compared_in_full
        rewritten += verdict.rewritten
        empty += verdict.refused_when_empty
        kinds.update(list(verdict.faults))
        if verdict.faults:
            bad += 1
            print(verdict, flush=True)
    print(f"{len(numbers)} graphs: {rewritten} rewritten, {in_full} compared in full, {bad} bad")
    print(f"{empty} were refused only at a shape that makes a tensor empty")
    for kind, count in kinds.most_common():
        print(f"  {kind}: {count}")
    return 1 if bad else 0


if __name__ == "__main__":
    sys.exit(main())
