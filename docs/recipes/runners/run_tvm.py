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
    return machine["main"](*map(tvm.runtime.tensor, inputs)).numpy()


for folder in map(Path, sys.argv[1:]):
    count = len(list(folder.glob("input_*.npy")))
    try:
        output = run(folder, [np.load(folder / f"input_{i}.npy") for i in range(count)])
        np.save(folder / "output_0.npy", output)
    except Exception as error:
        (folder / "error.txt").write_text(f"{type(error).__name__}: {error}")
