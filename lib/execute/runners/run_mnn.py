# MNN. MNN.tools reports usage, so this calls the converter under it.
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import _tools
import MNN
import numpy as np


def version() -> str:
    return str(MNN.version())


def variable_of(data: Any) -> Any:
    # Its wide integers and all its floats have 32 bits.
    if data.dtype.kind == "f":
        return MNN.expr.const(np.float32(data), list(data.shape), MNN.expr.NCHW)
    if data.dtype == np.uint8:
        return MNN.expr.const(data, list(data.shape), MNN.expr.NCHW, MNN.expr.uint8)
    return MNN.expr.const(np.int32(data), list(data.shape), MNN.expr.NCHW, MNN.expr.int)


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    converted = Path("model.mnn")
    converted.unlink(missing_ok=True)
    files = ["--modelFile", path, "--MNNModel", str(converted)]
    _tools.mnnconvert(["mnnconvert", "-f", "ONNX", *files, "--bizCode", "test"])
    if not converted.exists():
        raise RuntimeError("The converter failed.")
    module = MNN.nn.load_module_from_file(str(converted), list(inputs), list(outputs))
    values = [variable_of(data) for data in inputs.values()]

    def run() -> list[Any]:
        results = [MNN.expr.convert(each, MNN.expr.NCHW) for each in module.forward(values)]
        if not results:
            raise RuntimeError("The run gave no output.")
        return [np.array(each.read()) for each in results]

    return run
