"""A runner for Apache TVM, on the CPU."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx


def run(folder: Path, inputs: list[Any]) -> Any:
    module = from_onnx(onnx.load(folder / "model.onnx"))
    machine = relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
    result = machine["main"](*map(tvm.runtime.tensor, inputs))
    return [each.numpy() for each in ([result] if hasattr(result, "numpy") else result)]


for folder in map(Path, sys.argv[1:]):
    count = len(list(folder.glob("input_*.npy")))
    try:
        outputs = run(folder, [np.load(folder / f"input_{i}.npy") for i in range(count)])
        for i, output in enumerate(outputs):
            np.save(folder / f"output_{i}.npy", output)
    except Exception as error:
        (folder / "error.txt").write_text(f"{type(error).__name__}: {error}")
