"""MNN.tools reports usage, so this calls the converter under it."""

import ctypes
import os
from pathlib import Path

import _tools
import MNN
import numpy as np


def variable_of(data):
    # Its wide integers and all its floats have 32 bits.
    if data.dtype.kind == "f":
        return MNN.expr.const(np.float32(data), list(data.shape), MNN.expr.NCHW)
    if data.dtype == np.uint8:
        return MNN.expr.const(data, list(data.shape), MNN.expr.NCHW, MNN.expr.uint8)
    return MNN.expr.const(np.int32(data), list(data.shape), MNN.expr.NCHW, MNN.expr.int)


def load(path, inputs):
    converted = Path("model.mnn")
    converted.unlink(missing_ok=True)
    _tools.mnnconvert(
        [
            "mnnconvert",
            "-f",
            "ONNX",
            "--modelFile",
            path,
            "--MNNModel",
            str(converted),
            "--bizCode",
            "test",
        ]
    )
    if not converted.exists():
        raise RuntimeError("not converted")
    module = MNN.nn.load_module_from_file(str(converted), list(inputs), [])
    values = [variable_of(data) for data in inputs.values()]

    def once():
        outputs = [MNN.expr.convert(output, MNN.expr.NCHW) for output in module.forward(values)]
        if not outputs:
            raise RuntimeError("no output")
        return [np.array(output.read()) for output in outputs]

    return once


def run(path, inputs):
    """In a process of its own, since one model's damage to memory would show in later ones."""
    if (child := os.fork()) == 0:
        try:
            np.savez("mnn.npz", *load(path, inputs)())
            os._exit(0)
        finally:
            # Its reason is still in C's buffer.
            ctypes.CDLL(None).fflush(None)
            os._exit(1)
    if status := os.waitpid(child, 0)[1]:
        raise RuntimeError("MNN failed" if os.WIFEXITED(status) else "MNN crashed")
    with np.load("mnn.npz") as outputs:
        return list(outputs.values())


def start():
    return run
