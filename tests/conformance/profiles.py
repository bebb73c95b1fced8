"""Random nodes that are fixed from a profile alone, and then run on the real backend."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import onnx

from tests.conformance.runners import RUNNERS, built_in
from tests.conformance.suite import drawn
from tests.support import nodes, oracle, resamplers
from tests.support.dynamic import made_dynamic
from tests.support.tool import ROOT, python_of, run_tool

SCHEMA = json.loads((ROOT / "docs/profile.schema.json").read_text())
SEED = 270127
STATIC = 200
COLUMNS = ("correct before", "left alone", "correct after", "reported", "failing", "target misses")
HEADER = f"| Profile | {' | '.join(COLUMNS)} |\n" + "|---" * (len(COLUMNS) + 1) + "|"
SHIPPED = ("tvm", "iree", "nncase", "tpu-mlir")
# The built-in targets whose runner needs no options: the environment, and the tolerance.
BUILT_IN = {
    "ort-cpu@1.26": ("test", 1e-4),
    "opencv@4": ("opencv-4", 1e-4),
    "opencv@5": ("opencv-5", 1e-4),
    "openvino": ("openvino", 2e-2),
    "tract": ("tract", 1e-4),
    "mnn": ("mnn", 1e-4),
    "ncnn": ("ncnn", 2e-2),
}
SPOILED = [name for name in RUNNERS if name.startswith("runner-no")]
WITH_TARGET = [*BUILT_IN, "qnn-htp@2.7"]
NAMES = {f"profile-{name}": name for name in [*SHIPPED, *WITH_TARGET, *SPOILED]}


@dataclass(frozen=True)
class Case:
    what: Any
    model: onnx.ModelProto
    inputs: dict
    expected: Any


def case_of(node):
    data = nodes.data_for(node)
    return Case(node, nodes.model_of(node), {"x": data}, oracle.resize(node, data))


def static_cases(seed, count):
    return map(case_of, drawn(seed, count, False, False))


def dynamic_cases(seed, count):
    for node in made_dynamic(drawn(seed + 1, count, False, False), seed, False, False):
        inputs = node.inputs(1)
        yield Case(node, node.model(), inputs, node.expected(1, inputs["x"], False))


def resampler_cases(seed, count):
    for case in resamplers.cases(seed, count):
        yield Case(case, case.model(), case.inputs(), case.expected())


def runner_and_profile(name, scratch):
    """A shipped profile is used as it is. Any other is written first."""
    bare = name.split("@")[0]
    if name in SHIPPED:
        return built_in(name, f"run_{name.replace('-', '_')}"), name
    if name in BUILT_IN:
        environment, tolerance = BUILT_IN[name]
        runner = built_in(environment, f"run_{bare.replace('ort-cpu', 'onnxruntime')}", tolerance)
        flags = ["--verify-on", bare, "--python", python_of(environment)]
    else:
        runner = RUNNERS[name if name in SPOILED else f"runner-{bare}"]()
        flags = runner.flags
    profile = scratch / f"{name}.json"
    result = run_tool(*flags, "--write-profile", profile, patience=3600)
    assert result.status == 0, result.stderr
    return runner, profile


def sweep(runner, target, cases, scratch, peer=None):
    """Returns the counts, and what went wrong. `peer` is a built-in target for the same backend."""
    cases = list(cases)
    originals, results, reports = [], [], []
    for number, case in enumerate(cases):
        originals.append(scratch / f"original{number}.onnx")
        results.append(scratch / f"fixed{number}.onnx")
        onnx.save(case.model, originals[-1])
        reports.append(run_tool(originals[-1], "-o", results[-1], "--target", target))
    trials = {}
    for case, *paths, report in zip(cases, originals, results, reports, strict=True):
        for path in paths[: 2 if report.status == 0 else 1]:
            trials.setdefault(path.read_bytes(), (path, case.inputs))
    outputs = dict(zip(trials, runner.run_all(list(trials.values()), scratch), strict=True))

    counts, failures = Counter(nodes=len(cases)), []
    for case, original, result, report in zip(cases, originals, results, reports, strict=True):
        before, after = (
            path.exists()
            and nodes.agrees(outputs.get(path.read_bytes()), case.expected, runner.tolerance)
            for path in (original, result)
        )
        passes = run_tool("--check", original, "--target", target).status == 0
        counts["correct before"] += before
        counts["left alone"] += before and passes
        outcome = "reported" if report.status == 1 else "correct after" if after else "failing"
        if passes and not before:
            outcome = "failing"
        counts[outcome] += 1
        if outcome == "failing":
            failures.append(
                f"{case.what}\ncorrect before: {before}, after: {after}\n"
                f"{report.stdout}{report.stderr}"
            )
        if peer and not before and run_tool("--check", original, "--target", peer).status == 0:
            counts["target misses"] += 1
            failures.append(f"{case.what}\n{peer} passes it, and the backend fails")
    return counts, failures


def missed_goals(counts):
    goals = {
        "under 95% are correct": counts["correct after"] >= 0.95 * counts["nodes"],
        "under 80% were left alone": counts["left alone"] >= 0.8 * counts["correct before"],
    }
    return [goal for goal, holds in goals.items() if not holds]
