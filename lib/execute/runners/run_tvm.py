# pip install apache-tvm onnx
# Apache TVM's Relax front end, compiled by LLVM for the CPU.
from collections.abc import Callable, Sequence
from typing import Any

import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx


def version() -> str:
    return str(tvm.__version__)


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    program = tvm.compile(from_onnx(onnx.load(path)), target="llvm")
    machine = relax.VirtualMachine(program, tvm.cpu())

    def run() -> list[Any]:
        result = machine["main"](*map(tvm.runtime.tensor, inputs.values()))
        return [each.numpy() for each in ([result] if hasattr(result, "numpy") else result)]

    return run
