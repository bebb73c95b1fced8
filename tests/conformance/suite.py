"""Tries nodes on a backend before and after the tool, and holds the tool to its promises."""

import re
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import onnx

from tests.conformance.features import feature_of
from tests.conformance.refusals import Refusal
from tests.support import nodes, oracle
from tests.support.dynamic import RUNS, made_dynamic
from tests.support.tool import run_tool
from tests.support.unusual import unusual_nodes
from tests.support.worker import Refused, Worker


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    # The outcomes before the tool, by the feature that each node is counted under.
    features: dict = field(default_factory=lambda: defaultdict(Counter))
    failures: list[str] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


def is_warned_of(backend, dynamic, run):
    """Whether the run is one of the two that a note says to pin for: a length of 1 on OpenCV, or
    scales from an input that change no length on ONNX Runtime."""
    node = dynamic.at(run)
    if backend.worker == "opencv":
        return any(node.shape[axis] == 1 for axis in dynamic.axes)
    _, lengths = oracle.scales_and_lengths(node)
    return dynamic.kind == "scales input" and lengths == [node.shape[axis] for axis in node.axes]


class Suite:
    def __init__(self, backend, worker):
        self.backend = backend
        self.worker = worker
        self.original = worker.folder / "original.onnx"
        self.fixed = worker.folder / "fixed.onnx"
        self.tally = Tally()
        self.last_error = ""

    def outcome(self, path, node):
        inputs = {"x": nodes.data_for(node)}
        return self.outcome_for(path, node, inputs, lambda data: oracle.resize(node, data))

    def outcome_for(self, path, node, inputs, answer):
        """One of right, wrong and refused, and the details."""
        data = inputs["x"]
        if self.backend.hardware:
            data = np.floor(data * 255)
        snap = (
            self.backend.quantization.round if self.backend.quantization else lambda values: values
        )
        expected = snap(answer(snap(data)))
        try:
            actual = self.backend.laid_out(self.worker.run(path, inputs | {"x": data})[0], expected)
        except Refused as error:
            message = str(error).split("Stack backtrace")[0]
            self.last_error = error.printed + message
            return "refused", message[-300:]
        tolerance = self.backend.tolerance_for(node)
        if nodes.agrees(actual, expected, tolerance) or not (self.backend.computes or actual.ndim):
            return "right", ""
        if actual.shape != expected.shape:
            return "wrong", f"shape {actual.shape}, not {expected.shape}"
        return "wrong", f"off by {np.abs(actual - expected).max() / tolerance:.1f} tolerances"

    def fix(self, *flags, target=None):
        result = run_tool(
            self.original, "-o", self.fixed, "--target", target or self.backend.target, *flags
        )
        if self.backend.worker == "xnnpack":
            # A node may stay on the CPU provider only with its note.
            self.worker.cpu_fallback = "target-falls-back" in result.rules
        return result

    def require(self, holds, promise, node, details=""):
        if not holds:
            self.tally.failures.append(f"{promise}: {node}\n{details}")
        return holds

    def require_right(self, node, result):
        after, details = self.outcome(self.fixed, node)
        details = f"{details}\n{result.stdout}{result.stderr}"
        return self.require(
            result.status == 0 and after == "right", f"{after} after the tool", node, details
        )

    def require_settled(self, node):
        once = self.fixed.read_bytes()
        again = run_tool(self.fixed, "-o", self.fixed, "--target", self.backend.target)
        self.require(
            again.status == 0 and self.fixed.read_bytes() == once,
            "a second run changes it",
            node,
            again.stdout,
        )
        if self.backend.target == "no-resize":
            left = {each.op_type for each in onnx.load(self.fixed).graph.node}
            self.require(not left & {"Resize", "Upsample"}, "a Resize is left", node)
        return once

    def gives_up(self, result):
        return self.backend.least_right < 1 and result.status == 1

    def try_static(self, node):
        counts = self.tally.counts
        model = nodes.model_of(node, quantization=self.backend.quantization)
        onnx.save(model, self.original)
        self.worker.cpu_fallback = self.backend.worker == "xnnpack"
        before, details = self.outcome(self.original, node)
        counts[before] += 1
        self.tally.features[feature_of(node)][before] += 1
        check = run_tool("--check", self.original, "--target", self.backend.target)
        if before == "refused":
            self.tally.refusals.append(Refusal(self.last_error, frozenset(check.rules)))
        foretold = before == "right" or check.status == 1
        counts["not foretold"] += not self.require(
            foretold, f"{before}, but not foretold", node, details
        )

        result = self.fix()
        if self.gives_up(result):
            counts["reported"] += 1
            if self.backend.builds_all:
                self.worker.cpu_fallback = True
                after, details = self.outcome(self.fixed, node)
                self.require(
                    after == "right", "reported, and not built", node, details + result.stdout
                )
            return
        counts["right after"] += self.require_right(node, result)
        stays = sum(
            each.op_type in ("Resize", "Upsample") for each in onnx.load(self.fixed).graph.node
        )
        counts["left alone"] += before == "right" and check.status == 0 and stays == 1

        once = self.require_settled(node)

        # The bare name stands for every release, so it may choose another form.
        bare = self.fix(target=self.backend.bare_target)
        if self.fixed.read_bytes() != once and not self.gives_up(bare):
            self.require_right(node, bare)

    def try_unusual(self, unusual):
        """It is right afterwards, or reported."""
        onnx.save(unusual.model(), self.original)
        result = self.fix()
        if result.status == 1:
            self.tally.counts["unusual reported"] += 1
            return
        if self.backend.builds_all:
            # The Add that reads a constant is no Resize, and needs the CPU at other ranks.
            self.worker.cpu_fallback = unusual.kind == "constant" and len(unusual.node.shape) != 4
        try:
            actual = self.worker.run(self.fixed, unusual.inputs())[0]
            actual = self.backend.laid_out(actual, unusual.expected())
            error = unusual.error_of(actual) if self.backend.computes or actual.ndim else 0
            right, details = (
                error <= self.backend.tolerance and np.isfinite(error),
                f"off by {error}",
            )
        except Refused as refusal:
            right, details = False, str(refusal)[-300:]
        details += f"\n{result.stdout}{result.stderr}"
        right = self.require(
            right and result.status == 0, "neither right nor reported", unusual, details
        )
        self.tally.counts["unusual right" if right else "unusual failing"] += 1
        self.require_settled(unusual)

    def is_right_at(self, dynamic, run, result, pinned=False):
        inputs = dynamic.inputs(run)
        taken = {value.name for value in onnx.load(self.fixed).graph.input}
        after, details = self.outcome_for(
            self.fixed,
            dynamic.at(run),
            {name: value for name, value in inputs.items() if name in taken},
            lambda data: dynamic.expected(run, data, pinned),
        )
        return self.require(
            result.status == 0 and after == "right",
            f"{after} after the tool{', pinned,' * pinned} in run {run}",
            dynamic,
            f"{details}\n{result.stdout}{result.stderr}",
        )

    def try_dynamic(self, dynamic):
        """It is right at every shape, or exits 1 with a command whose pins make it so."""
        counts = self.tally.counts
        onnx.save(dynamic.model(quantization=self.backend.quantization), self.original)
        result = self.fix()
        warned = [run for run in range(RUNS) if is_warned_of(self.backend, dynamic, run)]
        advised = warned and "target-advice" in result.rules
        shown = warned[0] if advised else 0
        if result.status == 0 and not advised:
            right = all(self.is_right_at(dynamic, run, result) for run in range(RUNS))
            counts["dynamic right" if right else "dynamic failing"] += 1
            self.require_settled(dynamic)
            return
        if not advised:
            stays = self.backend.stays_dynamic
            needless = stays == "all" or (stays and dynamic.has_only_shapes_and_constants)
            self.require(not needless, "it was not kept dynamic", dynamic, result.stdout)
        commands = re.findall(
            r"with your own numbers in place of the examples: (.*)", result.stdout
        )
        pasted = run_tool(*shlex.split(commands[0])[1:]) if commands else result
        pinned = self.fix(*dynamic.pins(shown))
        if self.gives_up(pinned):
            counts["dynamic reported"] += 1
            return
        works = pasted.status == 0 or (self.gives_up(result) and not commands)
        self.require(
            works,
            "no command that works is given",
            dynamic,
            result.stdout + pasted.stdout + pasted.stderr,
        )
        right = works and self.is_right_at(dynamic, shown, pinned, pinned=True)
        counts["dynamic pinned" if right else "dynamic failing"] += 1

    def require_shares(self, static):
        counts = self.tally.counts
        if self.backend.least_right < 1:
            self.require(
                counts["right after"] >= self.backend.least_right * static,
                "too few are right",
                counts,
            )
        # Without values, a node that builds is not known to work.
        alone = "," not in self.backend.target and self.backend.target != "no-resize"
        if self.backend.computes and alone:
            self.require(
                counts["left alone"] >= 0.9 * counts["right"],
                "under nine in ten working nodes were left alone",
                counts,
            )


@cache
def drawn(seed, count, whole_factors, quantized):
    # QuantizeLinear came with opset 10.
    factors = nodes.WHOLE_FACTORS if whole_factors else nodes.SCALES
    return nodes.confirmed_nodes(seed, count, factors, oldest_opset=10 if quantized else 9)


drawn_unusual = cache(unusual_nodes)


def run_suite(backend, static, dynamic, seed=0, unusual=0):
    quantized = backend.quantization is not None
    with Worker(backend.environment, backend.worker) as worker:
        suite = Suite(backend, worker)
        # Few nodes of the full spread are ones that hardware can build.
        for node in drawn(seed, static, backend.hardware, quantized):
            suite.try_static(node)
        suite.require_shares(static)
        if not quantized and not backend.hardware:
            for each in drawn_unusual(seed + 2, unusual, backend.newest_opset):
                suite.try_unusual(each)
        # These providers leave shape arithmetic to the CPU, whatever the model.
        worker.cpu_fallback = backend.worker in ("webgpu", "directml", "xnnpack")
        others = drawn(seed + 1, dynamic, backend.hardware, quantized)
        for node in made_dynamic(others, seed, backend.hardware, quantized):
            suite.try_dynamic(node)
    return suite.tally
