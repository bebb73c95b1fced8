"""The zoo's whole models on a backend with its default settings: none may be worse afterwards."""

import numpy as np
import onnx

from tests.conformance.context import Trial
from tests.support import shared
from tests.support.tool import run_tool
from tests.support.worker import Worker


def models():
    """The float models, each with its inputs and with what PyTorch computed for them."""
    for path in sorted(shared.ZOO.glob("*.onnx")):
        name, _, *rest = path.stem.split(".")
        if rest:
            continue
        stored = {
            kind: np.load(shared.ZOO / f"{name}.{kind}.npz") for kind in ("inputs", "outputs")
        }
        names = [value.name for value in onnx.load(path).graph.input]
        inputs = dict(zip(names, stored["inputs"].values(), strict=True))
        yield path, inputs, list(stored["outputs"].values())


def run_zoo(backend):
    with Worker(backend.environment, backend.worker) as worker:
        trial = Trial(backend, worker)
        for path, inputs, expected in models():
            result = run_tool(path, "-o", trial.fixed, "--target", backend.bare_target)
            trial.original.write_bytes(path.read_bytes())
            before, after = trial.faults_before_and_after(inputs, expected)
            trial.counts.update(
                ["zoo"] + ["zoo right before"] * (not before) + ["zoo right after"] * (not after)
            )
            if result.status < 2 and trial.could_not_run(after):
                trial.counts["zoo not run"] += 1
            elif result.status > 1 or (after and not before):
                details = f"{after}\n{result.stdout}{result.stderr}"
                trial.counts[trial.fail("zoo worse", path.name, details)] += 1
    return trial
