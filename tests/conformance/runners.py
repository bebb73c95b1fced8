"""Random nodes with no target, and only a runner. The result is then run by that runner, on other
data, against the oracle."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass

import numpy as np
import onnx

from tests.conformance.suite import drawn
from tests.support import nodes, oracle
from tests.support.dynamic import RUNS, made_dynamic
from tests.support.tool import ROOT, environment_of, python_of, run_tool

RECIPES = ROOT / "docs/recipes/runners"
SEED = 122901
PATIENCE = 60
COLUMNS = ("right untreated", "right after", "nothing works", "failing", "most calls")
HEADER = f"| Runner | {' | '.join(COLUMNS)} |\n" + "|---" * (len(COLUMNS) + 1) + "|"


@dataclass(frozen=True)
class Runner:
    words: list
    tolerance: float = 1e-4

    @property
    def flags(self):
        return ["--runner", shlex.join(map(str, self.words))]

    def run(self, model, runs, scratch):
        """The output for each set of inputs, or None."""
        return self.run_all([(model, inputs) for inputs in runs], scratch)

    def run_all(self, trials, scratch):
        """The same for pairs of a model's path and its inputs, in as few calls as crashes allow."""
        folders = [scratch / f"run{i}" for i in range(len(trials))]
        for folder, (model, inputs) in zip(folders, trials, strict=True):
            write_trial(folder, onnx.load(model), inputs)
        variables = os.environ | {"RUNNER_LOG": ""}
        waiting = folders
        while waiting:
            call([*self.words, *waiting], waiting, variables)
            # The first that has no answer has crashed or hung.
            waiting = [each for each in waiting if not is_answered(each)][1:]
        outputs = (folder / "output_0.npy" for folder in folders)
        return [np.load(path) if path.exists() else None for path in outputs]


def call(command, folders, variables):
    """Ends a runner that gives no answer for too long."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=variables, start_new_session=True, **quiet) as process:
        answered = -1
        while answered < (answered := sum(map(is_answered, folders))):
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE)
                return
        os.killpg(process.pid, signal.SIGKILL)


def is_answered(folder):
    return (folder / "output_0.npy").exists() or (folder / "error.txt").exists()


def write_trial(folder, model, inputs):
    names = {each.name: f"input_{i}" for i, each in enumerate(model.graph.input)}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, file in names.items():
        np.save(folder / file, inputs[name])
    names[model.graph.output[0].name] = "output_0"
    (folder / "outputs.txt").write_text("output_0\n")
    model.graph.name = "main"
    for each in [*model.graph.input, *model.graph.output]:
        each.name = names.get(each.name, each.name)
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    onnx.save(model, folder / "model.onnx")


def built_in(environment, module, tolerance=1e-4):
    script = ROOT / "tests/runners/built_in.py"
    return Runner([python_of(environment), script, module], tolerance)


def spoiled(*ways):
    words = [python_of("test"), ROOT / "tests/runners/spoiled.py", ",".join(ways) or "not"]
    return Runner(words, 2e-3 if "float16" in ways else 1e-4)


def qnn_htp():
    (folder,) = environment_of("qnn").glob("lib/python3.*/site-packages/onnxruntime_qnn")
    words = [python_of("qnn"), RECIPES / "run_onnxruntime.py", "--provider=QNNExecutionProvider"]
    words += [f"--plugin={folder}/libonnxruntime_providers_qnn.so"]
    words += [f"--option=backend_path={folder}/libQnnHtp.so", "--option=soc_model=57"]
    return Runner([*words, "--option=offload_graph_io_quantization=0"], 4e-3)


RUNNERS = {
    "runner-tvm": lambda: Runner([python_of("tvm"), RECIPES / "run_tvm.py"]),
    "runner-iree": lambda: Runner([python_of("iree"), RECIPES / "run_iree.py"]),
    "runner-qnn-htp": qnn_htp,
    "runner-no-gather": lambda: spoiled("asymmetric", "no-sizes", "no=Gather"),
    "runner-no-matmul": lambda: spoiled("ceil", "last-pixel", "no=MatMul", "float16"),
    "runner-no-conv": lambda: spoiled("drifts", "gather-flips", "no=ConvTranspose"),
}


def try_model(runner, model, runs, answers, scratch, counts):
    """Returns what is wrong, if anything."""
    original, fixed = scratch / "original.onnx", scratch / "fixed.onnx"
    onnx.save(model, original)
    result = run_tool(original, "-o", fixed, "--format=json", *runner.flags)
    report = result.json["models"][0]
    counts["most calls"] = max(counts["most calls"], (report["runner"] or {}).get("calls", 0))
    if result.status == 1 and "nothing works" in result.stdout:
        counts["nothing works"] += 1
        return None
    outputs = runner.run(fixed, runs, scratch) if result.status == 0 else [None] * len(runs)
    if all(nodes.agrees(*pair, runner.tolerance) for pair in zip(outputs, answers, strict=True)):
        counts["right after"] += 1
        counts["right untreated"] += report["status"] == "clean"
        return None
    counts["failing"] += 1
    return result.stdout + result.stderr


def sweep(runner, scratch, seed, static, dynamic=0):
    counts, failures = Counter(), []

    def attempt(what, model, runs, answers):
        if failure := try_model(runner, model, runs, answers, scratch, counts):
            failures.append(f"{what}\n{failure}")

    for node in drawn(seed, static, False, False):
        data = nodes.data_for(node)
        attempt(node, nodes.model_of(node), [{"x": data}], [oracle.resize(node, data)])
    for node in made_dynamic(drawn(seed + 1, dynamic, False, False), seed, False, False):
        runs = [node.inputs(run) for run in range(RUNS)]
        answers = [node.expected(run, inputs["x"], False) for run, inputs in enumerate(runs)]
        attempt(node, node.model(), runs, answers)
    return counts, failures
