"""A backend in a process of its own: each needs its own packages, and some crash."""

import contextlib
import json
import os
import select
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

from tests.support.tool import ROOT, environment_of, python_of, software_gpu

# Qualcomm's emulator needs about 50 s for one of the tests' models, and more beside other tests.
PATIENCE = 240
# With a DirectML.dll from 1.13 on, this Wine fails on some Adds and Muls. ONNX Runtime 1.24 then
# gets an older DLL, and where that is too old for it, the release that the DLL came with.
STAND_INS = {
    "directml": ("80004005", "directml-dll-1.12"),
    "directml-dll-1.12": ("80070057", "directml-1.16"),
}
# On the software GPU, DirectML keeps about 10 MB for each node that it has run. So its process ends
# after a larger model than this, or it and its stand-ins would together run out of memory.
MOST_NODES_KEPT = 800


# Within shared_processes(): the process and folder of each environment and backend that no Worker
# is using.
idle = None


@contextlib.contextmanager
def shared_processes():
    """Lets a Worker take over the process of an earlier one, since a backend is slow to start."""
    global idle
    idle = {}
    try:
        yield
    finally:
        for process, scratch in idle.values():
            process.kill()
            process.communicate()
            scratch.cleanup()
        idle = None


class Refused(Exception):
    # What the backend printed meanwhile. Some say only there what is wrong.
    printed = ""


def python_under_wine(environment):
    """The command of a Python in the Wine tree: Debian's own, or one of those for Windows."""
    windows = ["wine", f"/opt/{environment}/python.exe"]
    python = ["python3"] if environment == "xnnpack" else windows
    return [ROOT / "tests/wine/run", "env", f"PYTHONPATH={ROOT}", *python]


class Worker:
    def __init__(self, environment: str, backend: str) -> None:
        self.backend = backend
        self.variables = os.environ | {"PYTHONPATH": str(ROOT)}
        self.is_in_tree = backend in ("directml", "xnnpack")
        if self.is_in_tree:
            self.variables["WINE_TREE"] = str(environment_of("wine"))
            python = python_under_wine(environment)
        else:
            python = [python_of(environment)]
        self.command = [*python, "-m", "tests.adapters", backend]
        self.cpu_fallback = False
        self.default_settings = False
        self.own_fault, stand_in = STAND_INS.get(environment, (None, None))
        self.stand_in = Worker(stand_in, backend) if stand_in else None
        if backend == "webgpu":
            self.variables |= software_gpu()
        self.key = (environment, backend)
        earlier = (idle or {}).pop(self.key, None)
        self.process, self.scratch = earlier or (None, tempfile.TemporaryDirectory())
        self.folder = Path(self.scratch.name)
        self.holds_models = False

    def __enter__(self):
        return self

    def __exit__(self, failure, *details):
        # After a failure, the process may still owe an answer.
        is_reusable = self.process and not failure and not self.holds_models
        if is_reusable and idle is not None and self.key not in idle:
            for path in self.folder.iterdir():
                if path.is_dir():
                    shutil.rmtree(path)
                elif path.name != "log":
                    path.unlink()
            idle[self.key] = (self.process, self.scratch)
        else:
            self.stop()
            self.scratch.cleanup()
        if self.stand_in:
            self.stand_in.__exit__(failure, *details)

    def start(self):
        log = self.folder / "log"
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                cwd=self.folder,
                env=self.variables,
            )
        # A backend that cannot start must not pass for one that refuses every model.
        if not self.process.stdout.readline():
            raise RuntimeError(f"{self.command} did not start:\n{log.read_text()}")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def ask(self, **request):
        if not self.process:
            self.start()
        log = self.folder / "log"
        before = log.stat().st_size
        try:
            return self.exchange(request)
        except Refused as error:
            error.printed = log.read_bytes()[before:].decode(errors="replace")
            raise

    def exchange(self, request):
        print(json.dumps(request, default=str), file=self.process.stdin, flush=True)
        answers = select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = self.process.stdout.readline() if answers else ""
        if not line:
            self.stop()
            raise Refused("the backend crashed" if answers else f"no answer in {PATIENCE} s")
        answer = json.loads(line)
        if "error" in answer:
            raise Refused(answer["error"])
        return answer

    def run_once(self, model, files):
        try:
            self.ask(
                model=model,
                cpu_fallback=self.cpu_fallback,
                default_settings=self.default_settings,
                **files,
            )
        finally:
            if self.backend == "directml" and len(onnx.load(model).graph.node) > MOST_NODES_KEPT:
                self.stop()

    def run(self, model, inputs):
        """The model's outputs. With no inputs, qnn-htp only loads it."""
        if self.is_in_tree and model.parent != self.folder:
            model = Path(shutil.copy(model, self.folder / "model.onnx"))
        np.savez(self.folder / "in.npz", **inputs)
        files = {"inputs": self.folder / "in.npz", "outputs": self.folder / "out.npz"}
        try:
            self.run_once(model, files)
        except Refused as error:
            if not self.stand_in or self.own_fault not in str(error):
                raise
            self.stand_in.cpu_fallback = self.cpu_fallback
            self.stand_in.default_settings = self.default_settings
            return self.stand_in.run(model, inputs)
        with np.load(self.folder / "out.npz") as outputs:
            return list(outputs.values())

    def timer(self, model: Path, inputs: dict[str, np.ndarray]) -> Callable[[], float]:
        """Gives the processor time of one run on one thread. The backend keeps the model until
        it is stopped, and knows it by its path."""
        self.holds_models = True
        saved = model.with_suffix(".npz")
        np.savez(saved, **inputs)
        self.ask(model=model, inputs=saved)
        return lambda: self.ask(model=model, inputs=saved)["seconds"]
