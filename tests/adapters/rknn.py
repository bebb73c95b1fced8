"""Builds for a Rockchip chip, and reads from the log where each layer lands. The toolkit's
simulator is not the NPU's arithmetic, so nothing is run, and the output is a scalar."""

import ctypes
import os
import re
from pathlib import Path

import numpy as np
from rknn.api import RKNN


def layers_of(path, inputs, chip):
    log = Path("rknn.log")
    # The compiler prints its table to standard output only.
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
    toolkit = RKNN(verbose=True)
    toolkit.config(target_platform=chip)
    for index, data in enumerate(inputs.values()):
        np.save(f"sample{index}.npy", data)
    Path("samples.txt").write_text(" ".join(f"sample{i}.npy" for i in range(len(inputs))))
    # The RV1106 computes only in int8.
    quantizes = chip == "rv1106"
    if toolkit.load_onnx(path) or toolkit.build(do_quantization=quantizes, dataset="samples.txt"):
        raise RuntimeError("not built")
    toolkit.release()
    ctypes.CDLL(None).fflush(None)
    return re.findall(r"\] \d+ +(\w+) +[A-Z0-9]+ +(CPU|NPU|GPU) ", log.read_text())


def start_for(chip):
    def run(path, inputs):
        layers = layers_of(path, inputs, chip)
        assert layers, "the log has no table of layers"
        left = {name for name, unit in layers if unit != "NPU"} - {
            "InputOperator",
            "OutputOperator",
        }
        if left and not os.environ.get("CPU_FALLBACK"):
            raise RuntimeError(f"left to the CPU: {sorted(left)}")
        return [np.zeros(())]

    return run
