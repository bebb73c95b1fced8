"""GridSample, AffineGrid and RoiAlign on a backend with its default settings."""

import onnx

from tests.conformance.context import Trial
from tests.support import resamplers
from tests.support.tool import run_tool
from tests.support.worker import Worker

STATIC = 100
DYNAMIC = 20
DYNAMIC_RUNS = 3
# On these, nine in ten nodes must be correct. On the others, a node may be reported instead.
COMPLETE = {"ort", "openvino", "opencv", "tract", "mnn", "webgpu", "litert", "qnn_htp"}


class ResamplerTrial(Trial):
    def fault_at(self, path, case, run=0):
        # An input goes where the target cannot run with it.
        taken = {value.name for value in onnx.load(path).graph.input}
        inputs = {name: data for name, data in case.inputs(run).items() if name in taken}
        return self.fault_of(path, inputs, [case.expected(run)])

    def fix(self, source):
        return run_tool(source, "-o", self.fixed, "--target", self.target)

    def outcome_for(self, case):
        onnx.save(case.model(), self.original)
        runs = range(DYNAMIC_RUNS if case.dynamic else 1)

        def fault_in(path):
            return next(filter(None, (self.fault_at(path, case, run) for run in runs)), None)

        result = self.fix(self.original)
        if result.status > 1:
            return self.fail("failing", case, result.stderr)
        before = fault_in(self.original)
        after = before if self.is_unchanged() else fault_in(self.fixed)
        if not before and not case.dynamic:
            self.counts.update(["right before"] + ["left alone"] * self.is_unchanged())
        if self.could_not_run(after):
            return "not run"
        details = f"before: {before}\nafter: {after}\n{result.stdout}"
        if after and not before:
            return self.fail("worse", case, details)
        if result.status == 1:
            return "reported"
        if after:
            return self.fail("failing", case, details)
        left = resamplers.OPERATORS & set(resamplers.operators_in(self.fixed))
        if left and "no-resample" in self.target:
            return self.fail("failing", case, f"{left} is left")
        once = self.fixed.read_bytes()
        if self.fix(self.fixed).status != 0 or self.fixed.read_bytes() != once:
            return self.fail("failing", case, "a second run changes it")
        return "right"


def run_resamplers(backend, seed, static=STATIC, dynamic=DYNAMIC):
    with Worker(backend.environment, backend.worker) as worker:
        trial = ResamplerTrial(backend, worker)
        trial.target = trial.target.replace("no-resize", "no-resample")
        # A node that a provider leaves to the CPU is a fault, unless the provider is the CPU.
        worker.cpu_fallback = backend.worker == "xnnpack"
        for case in resamplers.cases(seed, static, newest_opset=backend.newest_opset):
            trial.counts.update(["nodes", trial.outcome_for(case)])
        # These providers leave shape arithmetic to the CPU, whatever the model.
        worker.cpu_fallback = backend.worker in ("webgpu", "directml", "xnnpack")
        for case in resamplers.cases(seed + 1, dynamic, True, backend.newest_opset):
            trial.counts.update(["dynamic nodes", f"dynamic {trial.outcome_for(case)}"])
    least = 1 if backend.target == "no-resize" else 0.9 * (backend.worker in COMPLETE)
    if trial.counts["right"] < least * static:
        trial.fail("too few are right", dict(trial.counts), "")
    return trial
