"""The backends that can run here, each behind a worker process."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.nodes import Quantization
from tests.support.tool import python_of


@dataclass(frozen=True)
class Backend:
    name: str
    target: str
    environment: str
    worker: str
    tolerance: float = 1e-4
    quantization: Quantization | None = None
    # It takes whole numbers only, and builds so little that most nodes can only be reported.
    hardware: bool = False


def steps(count, dtype):
    quantization = Quantization(dtype)
    return {"tolerance": (count + 0.5) * quantization.step, "quantization": quantization}


BACKENDS = [
    Backend("ort-cpu-1.18", "ort-cpu@1.18", "ort-1.18", "ort"),
    Backend("ort-cpu-1.26", "ort-cpu@1.26", "test", "ort"),
    Backend("ort-cpu-1.30", "ort-cpu@1.30", "ort-1.30", "ort"),
    Backend("ort-cpu-1.31", "ort-cpu@1.31", "qnn", "ort"),
    # Its floats are float16, which has steps of 1e-3 near 1.
    Backend("qnn-htp-float", "qnn-htp@2.7", "qnn", "qnn-htp", tolerance=4e-3),
    Backend("qnn-htp-uint8", "qnn-htp@2.7", "qnn", "qnn-htp", **steps(2, np.uint8)),
    Backend("qnn-htp-uint16", "qnn-htp@2.7", "qnn", "qnn-htp", **steps(2, np.uint16)),
    Backend("qonnx-0.3", "qonnx@0.3", "qonnx-0.3", "qonnx"),
    Backend("qonnx-1.0", "qonnx@1.0", "qonnx-1.0", "qonnx"),
    Backend("finn-plus-1.6", "finn@1.6", "qonnx-1.0", "finn", hardware=True),
    Backend("no-resize", "no-resize", "test", "ort"),
]


def backend_named(name):
    return next(backend for backend in BACKENDS if backend.name == name)


class Refused(Exception):
    pass


class Worker:
    def __init__(self, backend):
        self.command = [python_of(backend.environment), Path(__file__).with_name("worker.py"), backend.worker]
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.scratch.cleanup()

    def start(self):
        log = self.folder / "log"
        with log.open("w") as errors:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=self.folder)
        # A backend that cannot start must not pass for one that refuses every model.
        if not self.process.stdout.readline():
            raise RuntimeError(f"{self.command} did not start:\n{log.read_text()}")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def run(self, model, inputs):
        """The model's outputs. With no inputs, qnn-htp only loads it."""
        if not self.process:
            self.start()
        request = {"model": str(model), "inputs": str(self.folder / "in.npz"), "outputs": str(self.folder / "out.npz")}
        np.savez(request["inputs"], **inputs)
        print(json.dumps(request), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            self.stop()
            raise Refused("the backend crashed")
        if error := json.loads(line).get("error"):
            raise Refused(error)
        with np.load(request["outputs"]) as outputs:
            return list(outputs.values())
