"""tools/dev conformance [BACKEND... | RUNNER... | PROFILE... | SOURCE...]"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.conformance import (
    backend_map,
    context,
    converters,
    exporters,
    precision,
    profiles,
    refusals,
    resamplers,
    runners,
    verdicts,
    zoo,
)
from tests.conformance.backends import BACKENDS
from tests.conformance.suite import run_suite
from tests.conformance.whole_models import run_whole_models
from tests.support.shared import CORPUS, ZOO

SOURCES = ("pytorch", "tensorflow", "float16", "precision")
PARTS = ("nodes", "resamplers", "context", "widths", "zoo")


def main():
    parser = argparse.ArgumentParser(prog="tools/dev conformance")
    names = ", ".join(backend.name for backend in BACKENDS)
    parser.add_argument(
        "backends",
        nargs="*",
        metavar="BACKEND",
        help=f"a name or its start; default all: {names}. Or, for the real exporters and "
        f"converters: {', '.join(SOURCES)}. Or, for --runner: {', '.join(runners.RUNNERS)}. "
        f"Or, for a profile: {', '.join(profiles.NAMES)}",
    )
    parser.add_argument(
        "--static", type=int, default=backend_map.STATIC, help="nodes with static shapes"
    )
    parser.add_argument(
        "--dynamic", type=int, default=backend_map.DYNAMIC, help="nodes with dynamic shapes"
    )
    parser.add_argument(
        "--unusual",
        type=int,
        default=backend_map.UNUSUAL,
        help="nodes on other types, constants and the like",
    )
    parser.add_argument("--seed", type=int)
    parser.add_argument(
        "--write-map", action="store_true", help="put the results into tests/conformance/README.md"
    )
    parser.add_argument(
        "--models", action="store_true", help="run the whole models of ../shared/corpus instead"
    )
    parser.add_argument(
        "--verdicts",
        action="store_true",
        help="check --verify-on and --save-failure on the models of ../shared/zoo instead",
    )
    parser.add_argument("--also", metavar="TARGET", help="make each file for this target too")
    parser.add_argument(
        "--only",
        action="append",
        choices=PARTS,
        help="default all: nodes alone in float32; and with the backend's default settings, "
        "GridSample and its relatives, nodes in context, common nodes at every width, "
        "and the models of ../shared/zoo",
    )
    parser.add_argument(
        "--context", type=int, help="nodes in context; default 200, or 100 on a slow backend"
    )
    arguments = parser.parse_args()
    if (
        arguments.models or {"float16", "precision"} & {*arguments.backends}
    ) and not CORPUS.is_dir():
        parser.error("../shared/corpus is absent")
    if arguments.backends and set(arguments.backends) <= set(SOURCES):
        return try_sources(arguments)
    if arguments.backends and set(arguments.backends) <= set(runners.RUNNERS):
        return try_runners(arguments)
    if arguments.backends and set(arguments.backends) <= set(profiles.NAMES):
        return try_profiles(arguments)
    if arguments.seed is None:
        arguments.seed = backend_map.SEED
    for prefix in arguments.backends:
        if not any(backend.name.startswith(prefix) for backend in BACKENDS):
            parser.error(f"no backend is named {prefix}")
    draw = (arguments.static, arguments.dynamic, arguments.seed, arguments.unusual)
    default = (backend_map.STATIC, backend_map.DYNAMIC, backend_map.SEED, backend_map.UNUSUAL)
    parts = arguments.only or PARTS
    if arguments.write_map and (
        ("nodes" in parts and draw != default) or arguments.also or arguments.context
    ):
        parser.error("the map holds the default draw, so that its rows compare")

    chosen = [
        backend
        for backend in BACKENDS
        if backend.name.startswith(tuple(arguments.backends or [""]))
    ]
    if arguments.verdicts:
        if not ZOO.is_dir():
            parser.error("../shared/zoo is absent")
        print(backend_map.VERDICTS_HEADER)
        passed = [try_verdicts(each, arguments) for each in chosen if verdicts.can_verify_on(each)]
        return int(not all(passed))
    if arguments.models:
        print(backend_map.MODELS_HEADER)
        passed = [try_models(backend, arguments) for backend in chosen]
        return int(not all(passed))
    passed = []
    if "nodes" in parts:
        print(backend_map.HEADER)
        tallies = [try_nodes(backend, arguments) for backend in chosen]
        passed += [not tally.failures for tally in tallies]
        passed.append(try_explain([each for tally in tallies for each in tally.refusals]))
    if "resamplers" in parts:
        print(backend_map.RESAMPLERS_HEADER)
        # These nodes are not quantized, and FINN builds none of them.
        floats = [each for each in chosen if not each.quantization and not each.hardware]
        passed += [try_resamplers(backend, arguments) for backend in floats]
    if set(parts) - {"nodes", "resamplers"}:
        print(backend_map.USE_HEADER)
        # FINN builds no neighbours here, and only lone nodes can be checked on it.
        passed += [try_use(backend, parts, arguments) for backend in chosen if not backend.hardware]
    return int(not all(passed))


def try_use(backend, parts, arguments):
    paired = backend.paired_with(arguments.also)
    trials = {}
    if "context" in parts:
        count = arguments.context or (100 if backend.is_slow else 200)
        seed = backend_map.CONTEXT_SEED if arguments.seed == backend_map.SEED else arguments.seed
        trials["context"] = context.run_in_context(paired, count, seed)
        trials["context"].counts["seed"] = seed
    # A width shows only in values.
    if "widths" in parts and backend.computes:
        trials["widths"] = context.run_widths(paired)
    if "zoo" in parts and not backend.quantization and ZOO.is_dir():
        trials["zoo"] = zoo.run_zoo(paired)
    counts = {part: trial.counts for part, trial in trials.items()}
    print(backend_map.use_row_of(backend, counts), flush=True)
    failures = [failure for trial in trials.values() for failure in trial.failures]
    for failure in failures:
        print(f"{backend.name}: {failure}\n", file=sys.stderr)
    if arguments.write_map:
        backend_map.record(backend, **counts)
    return not failures


def try_resamplers(backend, arguments):
    seed = backend_map.RESAMPLER_SEED if arguments.seed == backend_map.SEED else arguments.seed
    trial = resamplers.run_resamplers(backend.paired_with(arguments.also), seed)
    print(backend_map.resamplers_row_of(backend, trial.counts), flush=True)
    for failure in trial.failures:
        print(f"{backend.name}: {failure}\n", file=sys.stderr)
    if arguments.write_map:
        backend_map.record(backend, resamplers={**trial.counts, "seed": seed})
    return not trial.failures


def try_verdicts(backend, arguments):
    trial = verdicts.check_verdicts(backend)
    print(backend_map.verdicts_row_of(backend, trial.counts), flush=True)
    for failure in trial.failures:
        print(f"{backend.name}: {failure}\n", file=sys.stderr)
    if arguments.write_map:
        backend_map.record(backend, verdicts=trial.counts)
    return not trial.failures


def try_explain(seen):
    kinds = refusals.distinct(seen)
    missed = [each for each in kinds if not each.is_explained()]
    for each in missed:
        print(
            f"--explain names none of {sorted(each.rules)} for: {each.text[-300:]}", file=sys.stderr
        )
    explained = len(kinds) - len(missed)
    print(f"\n--explain names the rule for {explained} of {len(kinds)} distinct refusals")
    return len(kinds) < refusals.FEWEST or explained >= refusals.LEAST_SHARE * len(kinds)


def try_sources(arguments):
    failing = 0

    def show(name, counts, columns, notes):
        nonlocal failing
        failing += counts["failing"]
        print(backend_map.table_row(name, *(counts[column] for column in columns)), flush=True)
        for note in notes:
            print(f"{name}: {note}", file=sys.stderr)

    chosen = [each for each in exporters.EXPORTERS if each.framework in arguments.backends]
    seed = exporters.SEED if arguments.seed is None else arguments.seed
    flags = ["--target", arguments.also] if arguments.also else []
    with tempfile.TemporaryDirectory() as scratch:
        if chosen:
            print(exporters.HEADER)
        for each in chosen:
            counts, notes = exporters.sweep(each, Path(scratch, each.environment), seed, *flags)
            show(each.environment, counts, exporters.COLUMNS, notes)
        if "float16" in arguments.backends:
            print(converters.HEADER)
            counts, notes = converters.sweep(Path(scratch, "float16"))
            for name, tally in counts.items():
                show(name, tally, converters.COLUMNS, [])
            print(*notes, sep="\n", file=sys.stderr)
    if "precision" in arguments.backends:
        print(precision.HEADER)
        counts, failures = precision.sweep()
        for (options, step), tally in counts.items():
            cells = map(tally.__getitem__, precision.COLUMNS)
            print(backend_map.table_row(f"`{' '.join(options)}`", step, *cells))
        print(*failures, sep="\n", file=sys.stderr)
        failing += len(failures)
    return int(failing > 0)


def try_runners(arguments):
    seed = runners.SEED if arguments.seed is None else arguments.seed
    failing = 0
    print(runners.HEADER)
    for name in arguments.backends:
        with tempfile.TemporaryDirectory() as scratch:
            counts, failures = runners.sweep(
                runners.RUNNERS[name](), Path(scratch), seed, arguments.static, arguments.dynamic
            )
        print(backend_map.table_row(name, *map(counts.__getitem__, runners.COLUMNS)), flush=True)
        for failure in failures:
            print(f"{name}: {failure}", file=sys.stderr)
        failing += len(failures)
    return int(failing > 0)


def try_profiles(arguments):
    seed = profiles.SEED if arguments.seed is None else arguments.seed
    failing = 0
    print(profiles.HEADER)
    for name in map(profiles.NAMES.get, arguments.backends):
        peer = name if name in profiles.WITH_TARGET else None
        with tempfile.TemporaryDirectory() as scratch:
            runner, profile = profiles.runner_and_profile(name, Path(scratch))
            cases = profiles.static_cases(seed, profiles.STATIC)
            counts, failures = profiles.sweep(runner, profile, cases, Path(scratch), peer)
        print(backend_map.table_row(name, *map(counts.__getitem__, profiles.COLUMNS)), flush=True)
        failures += profiles.missed_goals(counts)
        for failure in failures:
            print(f"{name}: {failure}", file=sys.stderr)
        failing += len(failures)
    return int(failing > 0)


def try_nodes(backend, arguments):
    tally = run_suite(
        backend.paired_with(arguments.also),
        arguments.static,
        arguments.dynamic,
        arguments.seed,
        arguments.unusual,
    )
    print(backend_map.row_of(backend, tally.counts), flush=True)
    for failure in tally.failures:
        print(f"{backend.name}: {failure}\n", file=sys.stderr)
    if arguments.write_map:
        backend_map.record(backend, counts=+tally.counts, features=tally.features)
    return tally


def try_models(backend, arguments):
    # The models are float, and have more than FINN's InferUpsample builds.
    if backend.quantization or backend.hardware or backend.builds_all:
        return True
    counts, notes = run_whole_models(backend.paired_with(arguments.also))
    print(backend_map.models_row_of(backend, counts), flush=True)
    for note in notes:
        print(f"{backend.name}: {note}", file=sys.stderr)
    if arguments.write_map:
        backend_map.record(backend, models=counts)
    return counts["failing"] == 0


if __name__ == "__main__":
    sys.exit(main())
