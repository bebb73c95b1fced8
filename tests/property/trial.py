"""Takes numbered graphs through the tool, and has each result judged."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue
from random import Random

import numpy as np
import onnx

from tests.property.faults import KINDS
from tests.property.flags import draw_flags
from tests.property.graphs import Graph, draw_graph
from tests.property.judge import judge, ran
from tests.property.referee import Referee
from tests.property.runs import run_alone, run_together
from tests.property.scope import TooLarge
from tests.property.sites import Unsuitable
from tests.support.worker import Refused

ATTEMPTS = 2000
SHARE_WITH_A_FAULT = 0.45
MODELS_IN_A_RUN = 50


@dataclass
class Case:
    number: int
    graph: Graph
    path: Path
    flags: list[str]
    # The indices of the feeds that the result must still take.
    taken: list[int]
    # For each feed, the original's outputs or a Refused, and the outputs of its healthy twin.
    expected: list
    meant: list

    @property
    def twin_path(self):
        return self.path.with_suffix(".twin.onnx")


def fault_of(number):
    random = Random(f"fault {number}")
    return KINDS[random.choice(sorted(KINDS))] if random.random() < SHARE_WITH_A_FAULT else None


def runnable_graph(number, referee, path):
    """Saves it. Returns it with only the feeds that it runs on, and its outputs for those.
    If it has a faulty node, both are those of its healthy twin."""
    random, fault = Random(number), fault_of(number)
    for _ in range(ATTEMPTS):
        try:
            graph = draw_graph(random, fault)
        except (TooLarge, Unsuitable):
            continue
        if not any(trace.resizes for trace in graph.traces):
            continue
        onnx.save(graph.twin or graph.model, path)
        answers = referee.outputs(path, graph.feeds)
        runs = [index for index, answer in enumerate(answers) if ran(answer)]
        if runs[:1] == [0] and len(runs) >= min(2, len(answers)):
            graph.feeds = [graph.feeds[index] for index in runs]
            if graph.twin:
                onnx.save(graph.model, path)
            return graph, [answers[index] for index in runs]
    raise RuntimeError(f"none of {ATTEMPTS} draws of graph {number} runs")


def draw_case(number, referee, path):
    graph, meant = runnable_graph(number, referee, path)
    if not graph.twin or graph.twin == graph.model:
        expected = meant
    elif graph.site.has_negative_axis:
        expected = [Refused("it has a negative axis")] * len(meant)
    else:
        expected = referee.outputs(path, graph.feeds)
    flags, taken = draw_flags(Random(f"flags {number}"), graph)
    return Case(number, graph, path, flags, taken, expected, meant)


def has_changed(case, run):
    return run.wrote and run.output.read_bytes() != case.path.read_bytes()


def judge_alone(number, referee, folder):
    """With the plain command line. Leaves in `folder` all that it takes to repeat the run."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    case = draw_case(number, referee, folder / "model.onnx")
    for index in case.taken:
        np.savez(folder / f"inputs_{index}.npz", **case.graph.feeds[index])
    if case.graph.twin:
        onnx.save(case.graph.twin, case.twin_path)
    run = run_alone(case.path, folder / "fixed.onnx", case.flags)
    again = None
    if has_changed(case, run):
        again = run_alone(run.output, folder / "again.onnx", case.flags)
    return replace(judge(case, run, again, referee), kept_in=folder), run


def judge_together(numbers, referee, keep):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases = [draw_case(number, referee, folder / f"{number}.onnx") for number in numbers]
        runs = run_together({case.path: case.flags for case in cases}, folder / "fixed")
        changed = [case for case in cases if has_changed(case, runs[case.path])]
        second_runs = run_together(
            {runs[case.path].output: case.flags for case in changed}, folder / "again"
        )
        found = []
        for case in cases:
            run = runs[case.path]
            verdict = judge(case, run, second_runs.get(run.output), referee)
            if verdict.faults:
                # An earlier model may have damaged ONNX Runtime's memory without a crash.
                referee.stop()
                verdict, alone = judge_alone(case.number, referee, keep / str(case.number))
                if (
                    run.wrote
                    and alone.wrote
                    and run.output.read_bytes() != alone.output.read_bytes()
                ):
                    verdict.faults["other bytes among other models"] = f"in the run of {numbers}"
                if not verdict.faults:
                    shutil.rmtree(verdict.kept_in)
            found.append(verdict)
        # A run of many models ends with the first that crashes the tool.
        lost = [run for run in [*runs.values(), *second_runs.values()] if run.status is None]
        if lost and not any("exit status" in verdict.faults for verdict in found):
            found[0].faults["exit status"] = f"{lost[0].error}, for {numbers}"
        return found


def verdicts(numbers, keep, jobs=1):
    """In the order of `numbers`. The files of each bad result are saved in a folder under `keep`.
    The threads mostly wait for the tool and for their referees, which are processes."""
    referees = SimpleQueue()

    def work(start):
        referee = referees.get()
        try:
            return judge_together(numbers[start : start + MODELS_IN_A_RUN], referee, keep)
        finally:
            referees.put(referee)

    with ExitStack() as stack:
        for _ in range(jobs):
            referees.put(stack.enter_context(Referee()))
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        for found in pool.map(work, range(0, len(numbers), MODELS_IN_A_RUN)):
            yield from found
