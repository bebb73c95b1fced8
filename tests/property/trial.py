"""One numbered graph through the tool, and the verdict on what came out."""

import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
import onnx

from tests.property.compare import difference, excuses_in
from tests.property.flags import draw_flags
from tests.property.graphs import draw_graph
from tests.property.referee import Referee
from tests.property.scope import TooLarge
from tests.support.tool import run_tool
from tests.support.worker import Refused

ATTEMPTS = 100


@dataclass
class Verdict:
    number: int
    flags: list[str]
    # The cause of each kind of bad result.
    faults: dict[str, str] = field(default_factory=dict)
    compared_in_full: bool = False
    rewritten: bool = False
    refused_when_empty: bool = False
    kept_in: Path | None = None

    def __str__(self):
        lines = [f"graph {self.number}: {shlex.join(self.flags)}"]
        lines += [
            f"  {kind}: {cause.strip().splitlines()[0]}" for kind, cause in self.faults.items()
        ]
        return "\n".join([*lines, f"  saved in {self.kept_in}"])


def runnable_graph(number, referee, path):
    """Saves it. Returns it with its outputs, and only with the feeds that it runs on."""
    random = Random(number)
    for _ in range(ATTEMPTS):
        try:
            graph = draw_graph(random)
        except TooLarge:
            continue
        if not any(trace.resizes for trace in graph.traces):
            continue
        onnx.save(graph.model, path)
        answers = referee.outputs(path, graph.feeds)
        runs = [i for i, answer in enumerate(answers) if not isinstance(answer, Refused)]
        if runs[:1] == [0] and len(runs) >= min(2, len(answers)):
            graph.feeds = [graph.feeds[i] for i in runs]
            return graph, [answers[i] for i in runs]
    raise RuntimeError(f"none of {ATTEMPTS} draws of graph {number} runs")


def output_faults(graph, feed, actual, expected, excuses):
    shapes = ", ".join(f"{name} {list(data.shape)}" for name, data in feed.items())
    if isinstance(actual, Refused):
        return {} if excuses.may_fail else {"refused by ONNX Runtime": f"with {shapes}: {actual}"}
    for output, trace, *pair in zip(
        graph.model.graph.output, graph.traces, actual, expected, strict=True
    ):
        if cause := difference(*pair, trace, excuses):
            behind = ", ".join(sorted(trace.resizes))
            return {"unreported change": f"with {shapes}: {output.name} (after {behind}) {cause}"}
    return {}


def judge(number, referee, folder):
    model, fixed, again = (folder / f"{name}.onnx" for name in ("model", "fixed", "again"))
    graph, expected = runnable_graph(number, referee, model)
    flags, taken = draw_flags(Random(f"flags {number}"), graph)
    for index in taken:
        np.savez(folder / f"inputs_{index}.npz", **graph.feeds[index])
    verdict = Verdict(number, flags)

    def writes(source, output):
        try:
            result = run_tool(source, "-o", output, "--format", "json", *flags)
        except subprocess.TimeoutExpired as error:
            verdict.faults["exit status"] = f"none for {source.name} in {error.timeout} s"
            return None
        output.with_suffix(".json").write_text(result.stdout)
        if result.status in (0, 1) and output.exists():
            return result
        verdict.faults["exit status"] = f"{result.status} for {source.name}: {result.stderr}"
        return None

    if not (result := writes(model, fixed)):
        return verdict
    if writes(fixed, again) and again.read_bytes() != fixed.read_bytes():
        verdict.faults["second run"] = "it changes bytes"
    if (objection := referee.objection(fixed)) and not referee.objection(model):
        verdict.faults["refused by the checker"] = str(objection)

    findings = result.json["models"][0]["findings"]
    excuses = excuses_in(findings)
    # Only an input that a finding names may be gone.
    gone = [finding["message"] for finding in findings if finding["rule"] == "unread-input"]
    feeds = [
        {
            name: data
            for name, data in graph.feeds[index].items()
            if not any(f"'{name}'" in message for message in gone)
        }
        for index in taken
    ]
    answers = referee.outputs(fixed, feeds)
    for index, actual in zip(taken, answers, strict=True):
        # The manual's limit: what replaces a dynamic Resize need not take an empty tensor.
        tensors = [*graph.feeds[index].values(), *expected[index]]
        if isinstance(actual, Refused) and any(tensor.size == 0 for tensor in tensors):
            verdict.refused_when_empty = True
            continue
        faults = output_faults(graph, graph.feeds[index], actual, expected[index], excuses)
        verdict.faults = faults | verdict.faults
    verdict.compared_in_full = not excuses.values
    # Folded constants and other tidying do not count.
    verdict.rewritten = fixed.read_bytes() != model.read_bytes() and any(
        finding["fixed"] and finding["rule"].startswith("target-") for finding in findings
    )
    return verdict


def verdicts(numbers, keep):
    """The files of each bad result are saved in a folder under `keep`."""
    with Referee() as referee:
        for number in numbers:
            with tempfile.TemporaryDirectory() as scratch:
                verdict = judge(number, referee, Path(scratch))
                if verdict.faults:
                    # An earlier model may have damaged ONNX Runtime's memory without a crash.
                    referee.stop()
                    verdict = judge(number, referee, Path(scratch))
                if verdict.faults:
                    verdict.kept_in = keep / str(number)
                    shutil.copytree(scratch, verdict.kept_in, dirs_exist_ok=True)
            yield verdict
