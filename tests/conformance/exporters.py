"""Real exports of PyTorch and TensorFlow, against what the framework itself computed."""

import json
import subprocess
from collections import Counter
from dataclasses import dataclass

import numpy as np
import onnx

from tests.conformance.backend_map import table_row
from tests.support import runtime
from tests.support.tool import ROOT, python_of, run_tool

SEED = 122602


@dataclass
class Exporter:
    environment: str
    framework: str
    count: int


EXPORTERS = [
    Exporter("pytorch-1.12", "pytorch", 100),
    Exporter("pytorch-2.9", "pytorch", 200),
    Exporter("pytorch-2.14", "pytorch", 200),
    Exporter("tf2onnx-1.13", "tensorflow", 80),
    Exporter("tf2onnx-1.17", "tensorflow", 80),
]
COLUMNS = (
    "exports",
    "no Resize",
    "differ untreated",
    "noted",
    "equal after",
    "reported",
    "failing",
)
HEADER = table_row("Exporter", *COLUMNS) + "\n|---" + "|--:" * len(COLUMNS) + "|"


def run_script(environment, script, *arguments):
    command = [python_of(environment), "-m", f"tests.frameworks.{script}", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-3000:]}")


def equals_framework(path, case, call):
    model = onnx.load(path)
    # TensorFlow looks its cubic weights up in a table of 1,024 positions.
    tolerance = 2e-3 if call.get("operator") == "ResizeBicubic" else 2e-5
    with np.load(case / "data.npz") as data:
        for run in range(len(call["shapes"])):
            actual = runtime.try_run(model, {model.graph.input[0].name: data[f"x{run}"]})
            expected = data[f"y{run}"]
            if actual is None or actual[0].shape != expected.shape:
                return False
            if not np.abs(actual[0] - expected).max() <= tolerance:
                return False
    return True


def findings_of(result):
    return result.json["models"][0]["findings"]


def judge(case, framework, *flags):
    """The columns that this export counts in, and what is wrong, if anything."""
    call = json.loads((case / "call.json").read_text())
    model, fixed = case / "model.onnx", case / "fixed.onnx"
    columns, problems = ["exports"], []
    # Some calls are exported as other operators, which the tool does not judge.
    if not {node.op_type for node in onnx.load(model).graph.node} & {"Resize", "Upsample"}:
        return [*columns, "no Resize"], []
    told = [
        finding
        for finding in findings_of(run_tool("--check", model, "--format", "json"))
        if finding["rule"] == "unlike-framework" or finding["severity"] != "note"
    ]
    if not equals_framework(model, case, call):
        columns += ["differ untreated"] + ["noted"] * bool(told)
        problems += ["it differs with no note"] * (not told)
    elif len(call["shapes"]) == 1:
        # A dynamic export may differ at lengths that were not tried.
        problems += [
            "it is equal, yet noted"
            for finding in told
            if finding["message"].startswith("the Resize does not compute")
        ]

    result = run_tool(model, "-o", fixed, "--like", framework, "--format", "json", *flags)
    is_reported = any(
        finding["rule"] == "unlike-framework"
        and finding["message"].startswith("the Resize may not")
        for finding in findings_of(result)
    )
    if result.status in (0, 1) and equals_framework(fixed, case, call):
        columns.append("equal after")
        problems += ["it is equal, yet a fault is left"] * (result.status == 1 and not is_reported)
    elif is_reported:
        columns.append("reported")
    else:
        problems.append(f"it differs after --like, with exit {result.status}")
    if problems:
        columns.append("failing")
    return columns, [f"{problem}: {case.name}: {call}" for problem in problems]


def sweep(exporter, folder, seed, *flags):
    """Returns the counts, and what went wrong. Exports that are in `folder` already are reused."""
    if not folder.exists():
        run_script(exporter.environment, exporter.framework, folder, seed, exporter.count)
    counts, failures = Counter(), []
    for case in sorted(folder.iterdir()):
        columns, problems = judge(case, exporter.framework, *flags)
        counts.update(columns)
        failures += problems
    return counts, failures
