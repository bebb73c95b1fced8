import ctypes
import os

import numpy as np

from lib.execute.runners import run_mnn


def load(path, inputs):
    return run_mnn.load(path, inputs, ())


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
