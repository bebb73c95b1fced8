"""Random nodes with no target, and only a runner. The result is then run by that runner, on other
data, against the oracle."""

import os
import shlex
import shutil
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
        model = onnx.load(model)
        names = {each.name: f"input_{i}" for i, each in enumerate(model.graph.input)}
        model.graph.name = "main"
        for each in model.graph.input:
            each.name = names[each.name]
        for node in model.graph.node:
            node.input[:] = [names.get(name, name) for name in node.input]
        folders = [scratch / f"run{i}" for i in range(len(runs))]
        for folder, inputs in zip(folders, runs, strict=True):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            onnx.save(model, folder / "model.onnx")
            for name, file in names.items():
                np.save(folder / file, inputs[name])
        variables = os.environ | {"RUNNER_LOG": ""}
        subprocess.run([*self.words, *folders], capture_output=True, check=False, env=variables)
        outputs = (folder / "output_0.npy" for folder in folders)
        return [np.load(path) if path.exists() else None for path in outputs]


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
