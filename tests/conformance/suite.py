"""Tries nodes on a backend before and after the tool, and holds the tool to its promises."""

import dataclasses
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import onnx

from tests.conformance.features import feature_of
from tests.support import nodes, oracle
from tests.support.tool import run_tool
from tests.support.worker import Refused, Worker


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    # The outcomes before the tool, by the feature that each node is counted under.
    features: dict = field(default_factory=lambda: defaultdict(Counter))
    failures: list[str] = field(default_factory=list)


class Suite:
    def __init__(self, backend, worker):
        self.backend = backend
        self.worker = worker
        self.original = worker.folder / "original.onnx"
        self.fixed = worker.folder / "fixed.onnx"
        self.tally = Tally()

    def outcome(self, path, node):
        """One of right, wrong and refused, and the details."""
        data = nodes.data_for(node)
        if self.backend.hardware:
            data = np.floor(data * 255)
        snap = (
            self.backend.quantization.round if self.backend.quantization else lambda values: values
        )
        expected = snap(oracle.resize(node, snap(data)))
        try:
            actual = self.worker.run(path, {"x": data})[0]
        except Refused as error:
            return "refused", str(error)[-300:]
        tolerance = self.backend.tolerance_for(node)
        if nodes.agrees(actual, expected, tolerance):
            return "right", ""
        if actual.shape != expected.shape:
            return "wrong", f"shape {actual.shape}, not {expected.shape}"
        return "wrong", f"off by {np.abs(actual - expected).max() / tolerance:.1f} tolerances"

    def fix(self, *flags, target=None):
        return run_tool(
            self.original, "-o", self.fixed, "--target", target or self.backend.target, *flags
        )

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

    def gives_up(self, result):
        return self.backend.least_right < 1 and result.status == 1

    def try_static(self, node):
        counts = self.tally.counts
        model = nodes.model_of(node, quantization=self.backend.quantization)
        # Several backends have faults of their own in a Conv of another rank.
        if (
            self.backend.convolved
            and len(node.shape) == 4
            and not node.attributes.get("extrapolation_value")
        ):
            model = nodes.between_convolutions(model, node)
        onnx.save(model, self.original)
        before, details = self.outcome(self.original, node)
        counts[before] += 1
        self.tally.features[feature_of(node)][before] += 1
        check = run_tool("--check", self.original, "--target", self.backend.target)
        foretold = before == "right" or check.status == 1
        counts["not foretold"] += not self.require(
            foretold, f"{before}, but not foretold", node, details
        )

        result = self.fix()
        if self.gives_up(result):
            counts["reported"] += 1
            return
        counts["right after"] += self.require_right(node, result)
        stays = sum(
            each.op_type in ("Resize", "Upsample") for each in onnx.load(self.fixed).graph.node
        )
        counts["left alone"] += before == "right" and check.status == 0 and stays == 1
        if self.backend.target == "no-resize":
            self.require(stays == 0, "a Resize is left", node, result.stdout)

        once = self.fixed.read_bytes()
        again = run_tool(self.fixed, "-o", self.fixed, "--target", self.backend.target)
        self.require(
            again.status == 0 and self.fixed.read_bytes() == once,
            "a second run changes it",
            node,
            again.stdout,
        )

        # The bare name stands for every release, so it may choose another form.
        bare = self.fix(target=self.backend.bare_target)
        if self.fixed.read_bytes() != once and not self.gives_up(bare):
            self.require_right(node, bare)

    def try_dynamic(self, node, generator):
        """It is right at two shapes, or exits 1 and names an --input-shape that makes it so."""
        scales, _ = oracle.scales_and_lengths(node)
        changed = [axis for axis, scale in zip(node.axes, scales, strict=True) if scale != 1]
        free_batch = node.scales is not None or "axes" in node.attributes
        axes = generator.choice([changed, [0, *changed], [0]]) if free_batch else changed
        # Fixed sizes on a dynamic second axis would read as a baked channel count.
        axes = [axis for axis in axes if node.scales is not None or axis != 1]
        onnx.save(
            nodes.model_of(node, dynamic=axes, quantization=self.backend.quantization),
            self.original,
        )
        result = self.fix()
        # OpenCV 5.0 is wrong for a dynamic length of 1, and the tool's note says to pin it.
        advised = "target-advice" in result.rules and any(node.shape[axis] == 1 for axis in axes)
        if result.status == 0 and not advised:
            other = [length + 3 * (axis in axes) for axis, length in enumerate(node.shape)]
            right = [
                self.require_right(each, result)
                for each in (
                    dataclasses.replace(node, shape=shape, dynamic=tuple(axes))
                    for shape in (node.shape, other)
                )
            ]
            self.tally.counts["dynamic right"] += all(right)
            return
        pinned = self.fix("--input-shape", "x:" + ",".join(map(str, node.shape)))
        if self.gives_up(pinned):
            self.tally.counts["dynamic reported"] += 1
            return
        named = (result.status == 1 or advised) and "--input-shape x:" in result.stdout
        self.require(named, "no --input-shape is named", node, result.stdout + result.stderr)
        self.tally.counts["dynamic pinned"] += named and self.require_right(node, pinned)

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


def run_suite(backend, static, dynamic, seed=0):
    quantized = backend.quantization is not None
    with Worker(backend.environment, backend.worker) as worker:
        suite = Suite(backend, worker)
        # Few nodes of the full spread are ones that hardware can build.
        for node in drawn(seed, static, backend.hardware, quantized):
            suite.try_static(node)
        suite.require_shares(static)
        # WebGPU leaves shape arithmetic to the CPU, whatever the model.
        worker.allow_cpu_fallback(backend.worker == "webgpu")
        generator = random.Random(seed)
        for whole_factors in (backend.hardware, True):
            for node in drawn(seed + 1, dynamic // 2, whole_factors, quantized):
                suite.try_dynamic(node, generator)
    return suite.tally
