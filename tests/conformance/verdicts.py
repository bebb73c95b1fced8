"""Whether --verify-on tells the truth about the zoo's models, and saves models that really fail."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx

from tests.conformance import zoo
from tests.conformance.context import Trial
from tests.conformance.whole_models import error_of
from tests.support.runtime import LIBRARY
from tests.support.tool import python_of, run_tool, software_gpu
from tests.support.worker import Worker

WORKERS = {"ort", "qnn_htp", "opencv", "openvino", "tract", "mnn", "ncnn", "webgpu", "litert"}


def can_verify_on(backend):
    return backend.worker in WORKERS and not backend.quantization and backend.name != "no-resize"


def variables_for(backend):
    """The environments of other backends have no ONNX Runtime, which gives the correct outputs."""
    has_runtime = backend.worker in ("ort", "qnn_htp", "webgpu")
    return (
        os.environ
        | ({} if has_runtime else {"ONNX_RESIZE_FIX_RUNTIME": str(LIBRARY)})
        | (software_gpu() if backend.worker == "webgpu" else {})
    )


def check_saved(trial, folder, name):
    """With the saved script, and also with the tests' own comparison."""
    inputs = {path.stem: np.load(path) for path in sorted(folder.glob("input_*.npy"))}
    expected = [np.load(path) for path in sorted(folder.glob("expected_*.npy"))] or [np.zeros(())]
    expected = [each.astype(float) for each in expected]
    error = error_of(trial.backend, trial.worker, folder / "model.onnx", inputs, expected)
    script = subprocess.run(
        [python_of(trial.backend.environment), folder / "reproduce.py"],
        capture_output=True,
        env=variables_for(trial.backend),
        check=False,
    )
    fails = (isinstance(error, str) or error > 1e-4) and script.returncode != 0
    is_small = len(onnx.load(folder / "model.onnx").graph.node) <= 5
    trial.counts.update(["saved"] + ["saved fails"] * int(fails) + ["saved small"] * is_small)
    if not fails:
        trial.fail("saved model works", f"{name}: {folder.name}", f"{error}\n{script.stdout}")


def check_model(trial, path, inputs, expected, scratch):
    backend = trial.backend
    np.savez(scratch / "inputs.npz", **inputs)
    result = run_tool(
        *(path, "-o", trial.fixed, "--format=json", "--verify-on", backend.bare_target),
        *("--python", python_of(backend.environment), "--verify-input", scratch / "inputs.npz"),
        *("--save-failure", scratch / "failures"),
        variables=variables_for(backend),
        patience=1800,
    )
    (model,) = result.json["models"]
    failures = [each for run in model["whole_model"] for each in run["failures"]]
    fault = trial.fault_of(trial.fixed, inputs, expected) if result.status < 2 else "not written"
    verified = result.status == 0 and model["verification"]["verdict"] == "verified"
    names_nodes = result.status == 1 and failures and all(each["node"] for each in failures)
    agrees = names_nodes if fault else verified
    trial.counts.update(["models", ("fails" if fault else "verified") if agrees else "disagrees"])
    if not agrees:
        trial.fail("disagrees", path.name, f"{fault}\n{result.status} {model['verification']}")
    for failure in failures:
        check_saved(trial, Path(failure["saved"]["folder"]), path.name)


def check_verdicts(backend, names=("",)):
    """On the models whose names start with one of these."""
    with Worker(backend.environment, backend.worker) as worker:
        trial = Trial(backend, worker)
        for path, inputs, expected in zoo.models():
            if path.name.startswith(tuple(names)):
                with tempfile.TemporaryDirectory() as scratch:
                    check_model(trial, path, inputs, expected, Path(scratch))
    return trial
