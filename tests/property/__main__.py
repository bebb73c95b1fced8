"""tools/dev property [--seed S] [--count N] [--fault KIND] [--jobs N] [--keep DIR]"""

import argparse
import itertools
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tests.property.faults import KINDS
from tests.property.trial import fault_of, verdicts
from tests.support.tool import ROOT


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tools/dev property")
    parser.add_argument(
        "--seed", type=int, default=0, help="the first graph's number; the others follow it"
    )
    parser.add_argument("--count", type=int, default=5000, help="how many graphs; default 5000")
    parser.add_argument(
        "--fault",
        choices=sorted(KINDS),
        action="append",
        metavar="KIND",
        help="only the graphs with this fault; repeatable. One of %(choices)s",
    )
    parser.add_argument(
        "--jobs", type=int, default=os.cpu_count(), help="how many cores to use; default all"
    )
    parser.add_argument(
        "--examples", type=int, default=5, help="how many bad results of a kind to show; default 5"
    )
    parser.add_argument(
        "--keep",
        type=Path,
        default=ROOT / "build/property",
        metavar="DIR",
        help="where to save the bad results; default build/property",
    )
    return parser.parse_args()


def print_bad_results(results, examples):
    by_kind = defaultdict(list)
    for verdict in results:
        for kind in verdict.faults:
            by_kind[kind].append(verdict)
    for kind, bad in sorted(by_kind.items(), key=lambda item: -len(item[1])):
        drawn = Counter(verdict.drawn_with or "healthy" for verdict in bad)
        print(f"{kind}: {len(bad)} ({', '.join(f'{n} {name}' for name, n in drawn.most_common())})")
        # The examples are taken from each kind of model in turn.
        groups = [
            [each for each in bad if (each.drawn_with or "healthy") == name] for name in drawn
        ]
        in_turn = [each for row in itertools.zip_longest(*groups) for each in row if each]
        for verdict in in_turn[:examples]:
            print(f"  {verdict.title}\n    {verdict.cause(kind)}")
        if others := sorted(verdict.number for verdict in in_turn[examples:]):
            print("  also", *others[:40], *["..."] * (len(others) > 40))
        print()


def main():
    arguments = parse_arguments()
    numbers = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.fault:
        kinds = [KINDS[name] for name in arguments.fault]
        wanted = (number for number in itertools.count(arguments.seed) if fault_of(number) in kinds)
        numbers = list(itertools.islice(wanted, arguments.count))
    results = []

    def count(field):
        return sum(bool(getattr(verdict, field)) for verdict in results)

    for verdict in verdicts(numbers, arguments.keep.resolve(), arguments.jobs):
        results.append(verdict)
        if len(results) % 500 == 0:
            print(f"{len(results)} graphs, {count('faults')} bad", file=sys.stderr, flush=True)
    print_bad_results(results, arguments.examples)
    print(
        f"{len(results)} graphs, {count('drawn_with')} with a faulty node: "
        f"{count('rewritten')} rewritten, {count('compared_in_full')} compared in full, "
        f"{count('compared_with_twin')} with a healthy twin, "
        f"{count('compared_at_another_batch')} at another batch, {count('faults')} bad"
    )
    print(f"{count('refused_when_empty')} were refused only at a shape that makes a tensor empty")
    print(f"{count('refused_to_pin')} could not be pinned, for an If from before opset 11")
    if count("faults"):
        print(f"The files are in {arguments.keep}/NUMBER.")
        print("To repeat one: tools/dev property --seed NUMBER --count 1")
    return 1 if count("faults") else 0


if __name__ == "__main__":
    sys.exit(main())
