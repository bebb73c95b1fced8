"""Nodes as users run them: at real sizes, between neighbours, with the backend's default settings,
and followed by another tool."""

import re
from collections import Counter
from functools import partial
from itertools import cycle, islice

import numpy as np
import onnx

from tests.conformance.whole_models import error_of
from tests.support import neighbours, next_tools, runtime
from tests.support.isolated import isolated
from tests.support.tool import run_tool
from tests.support.worker import Worker

# As a share of the range: a few steps for each of the tensors that a replacement adds.
ROUNDING_OF_8_BITS = 0.04
# The older ONNX Runtime that stands in where Wine fails on DirectML loads no model from opset 20.
TOO_NEW = re.compile("max supported IR version|is till opset")
WIDTHS = range(1, 131)
WIDTHS_IN_A_MODEL = 13
SWEPT = [
    *((attributes, 2) for attributes in neighbours.COMMON),
    *((neighbours.COMMON[index], factor) for index in (1, 4) for factor in (0.5, 4)),
]


class Trial:
    """Judges models before and after the tool on one backend, and keeps the counts."""

    def __init__(self, backend, worker):
        self.backend = backend
        self.worker = worker
        worker.default_settings = True
        # These leave some neighbours and all shape arithmetic to the CPU, whatever the Resize is.
        worker.cpu_fallback = backend.worker != "qnn_htp"
        self.original = worker.folder / "original.onnx"
        self.fixed = worker.folder / "fixed.onnx"
        self.later = worker.folder / "later.onnx"
        self.target = backend.target
        self.counts = Counter()
        self.failures = []

    def fault_of(self, path, inputs, expected):
        """Why the backend fails on the model, or None if it is correct."""
        error = error_of(self.backend, self.worker, path, inputs, expected)
        if isinstance(error, str):
            return error
        return f"off by {error:.2g}" if error > self.backend.default_tolerance else None

    def faults_before_and_after(self, inputs, expected):
        before = self.fault_of(self.original, inputs, expected)
        return before, before if self.is_unchanged() else self.fault_of(
            self.fixed, inputs, expected
        )

    def could_not_run(self, fault):
        return bool(fault and self.worker.stand_in and TOO_NEW.search(fault))

    def is_unchanged(self):
        return self.fixed.read_bytes() == self.original.read_bytes()

    def fail(self, outcome, description, details):
        self.failures.append(f"{outcome}: {description}, for {self.target}\n{details}")
        return outcome

    def fails_without_resize(self, network):
        if not (rest := network.without_resize()):
            return False
        onnx.save(rest[0], self.later)
        return self.fault_of(self.later, *rest[1:]) is not None

    def outcome_of(self, case):
        """What became of the model, and the backend's fault in the original."""
        model, inputs, expected = case.network.whole()
        onnx.save(model, self.original)
        command = [self.original, "-o", self.fixed, "--target", self.target]
        result = run_tool(*command)
        if result.status == 1 and "--input-shape" in result.stdout:
            pins = [f"{name}:{','.join(map(str, data.shape))}" for name, data in inputs.items()]
            result = run_tool(*command, *(f"--input-shape={pin}" for pin in pins))
        if result.status > 1:
            return self.fail("failing", case.description, result.stderr), None
        before, after = self.faults_before_and_after(inputs, expected)
        details = f"before: {before}\nafter: {after}\n{result.stdout}"
        if after and not before:
            return self.fail("worse", case.description, details), before
        if result.status == 1:
            return "reported", before
        if after and self.fails_without_resize(case.network):
            return "other operators", before
        if after:
            return self.fail("failing", case.description, details), before
        if before and run_tool("--check", self.original, "--target", self.target).status < 1:
            return self.fail("not foretold", case.description, details), before
        return "right", before

    def second_run_changes_it(self):
        run_tool(self.fixed, "-o", self.later)
        return self.later.read_bytes() != self.fixed.read_bytes()

    def harm_of_onnxslim(self, inputs, expected):
        def fault_after(source):
            slim = partial(next_tools.apply, next_tools.slimmed, source, self.later, inputs)
            if not isolated(slim, None):
                return "it fails"
            return self.fault_of(self.later, inputs, expected)

        fault = fault_after(self.fixed)
        return fault if fault and not fault_after(self.original) else None

    def harm_of_lowering(self, tool, inputs, expected):
        """Few backends take what these tools write, so ONNX Runtime runs it. Its optimizer is off,
        since its 8-bit Conv and MatMul overflow on processors without VNNI."""

        def error_after(source):
            next_tools.apply(tool, source, self.later, inputs)
            return next_tools.error_of(runtime.run(self.later, inputs, optimize=False), expected)

        before, after = (
            isolated(partial(error_after, path), np.inf) for path in (self.original, self.fixed)
        )
        # The quantizer leaves a Resize in float32 unless it has quantized a neighbour.
        is_rounding = tool is next_tools.quantized and after <= ROUNDING_OF_8_BITS
        is_good = is_rounding or next_tools.is_about_as_good(after, before)
        return None if is_good else f"off by {after:.3g}, and the original by {before:.3g}"

    def try_next_tools(self, case, name):
        """A second run of this tool, and the other tool of this name."""
        _, inputs, expected = case.network.whole()
        harm = None
        if self.second_run_changes_it():
            name, harm = "a second run", "it changes the model"
        elif name == "onnxslim":
            harm = self.harm_of_onnxslim(inputs, expected)
        elif not case.network.quantized_type:
            harm = self.harm_of_lowering(next_tools.LOWERING[name], inputs, expected)
        self.counts["next tool"] += 1
        if harm:
            self.counts[
                self.fail("worse after next tool", case.description, f"{name}: {harm}")
            ] += 1

    def try_in_context(self, case, next_tool):
        # The bare name stands for every release, so it may choose another replacement.
        self.target = self.backend.bare_target if self.counts["nodes"] % 2 else self.backend.target
        outcome, before = self.outcome_of(case)
        self.counts.update(["nodes", outcome] + ["right before"] * (not before))
        if outcome == "right" and not self.is_unchanged():
            self.try_next_tools(case, next_tool)

    def try_widths(self, attributes, factor, widths):
        """Many widths share a model. Where that is not correct, each is tried alone."""
        known = len(self.failures)
        case = neighbours.widths_case(attributes, factor, widths, self.backend.quantized_type)
        outcome, _ = self.outcome_of(case)
        if outcome == "right" or len(widths) == 1:
            self.counts[f"widths {outcome}"] += len(widths)
            return
        del self.failures[known:]
        for width in widths:
            self.try_widths(attributes, factor, [width])


def run_in_context(backend, count, seed):
    with Worker(backend.environment, backend.worker) as worker:
        trial = Trial(backend, worker)
        cases = islice(neighbours.cases(seed, backend.quantized_type), count)
        for case, next_tool in zip(cases, cycle([*next_tools.LOWERING, "onnxslim"]), strict=False):
            trial.try_in_context(case, next_tool)
    return trial


def run_widths(backend):
    with Worker(backend.environment, backend.worker) as worker:
        trial = Trial(backend, worker)
        for attributes, factor in SWEPT:
            for first in range(0, len(WIDTHS), WIDTHS_IN_A_MODEL):
                trial.try_widths(attributes, factor, WIDTHS[first : first + WIDTHS_IN_A_MODEL])
    return trial
