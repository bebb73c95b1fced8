"""Apache TVM has no target of its own. It stands for the backends that `no-resize` is for."""

import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx


def run(path, inputs):
    machine = relax.VirtualMachine(
        tvm.compile(from_onnx(onnx.load(path)), target="llvm"), tvm.cpu()
    )
    result = machine["main"](*map(tvm.runtime.tensor, inputs.values()))
    return [result.numpy()] if hasattr(result, "numpy") else [each.numpy() for each in result]


def start():
    return run
