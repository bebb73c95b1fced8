# LiteRT's CPU kernels, on the float32 file that onnx2tf writes.
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx2tf
from ai_edge_litert.interpreter import Interpreter

# It calls onnxsim as a command.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"


def version() -> str:
    return f"(onnx2tf {onnx2tf.__version__})"


@lru_cache(maxsize=1)
def converted(model: bytes, kept: tuple[str, ...]) -> bytes:
    shutil.rmtree("litert", ignore_errors=True)
    # A copy, since it overwrites the model that it is given.
    Path("converted.onnx").write_bytes(model)
    onnx2tf.convert(
        "converted.onnx",
        output_folder_path="litert",
        keep_shape_absolutely_input_names=list(kept) or None,
        non_verbose=True,
    )
    return Path("litert/converted_float32.tflite").read_bytes()


def has_only_ones(value: onnx.ValueInfoProto) -> bool:
    """Whether an input is dynamic and has no dimension above 1 behind the batch. The converter
    confuses the axes of such an input unless it is told to keep them."""
    dimensions = {axis.dim_value for axis in value.type.tensor_type.shape.dim[1:]}
    return 0 in dimensions and dimensions <= {0, 1}


def laid_out(data: Any, slot: Any) -> Any:
    """By default the converter moves the channels of each input to the end."""
    moved = np.moveaxis(data, 1, -1) if 3 <= data.ndim <= 5 else data
    fits = all(each in (-1, moved.shape[i]) for i, each in enumerate(slot["shape_signature"]))
    return moved if fits else data


def load(
    path: str, inputs: dict[str, Any], outputs: Sequence[str], kept: Sequence[str] = ()
) -> Callable[[], list[Any]]:
    declared = onnx.load(path, load_external_data=False).graph.input
    kept = kept or [each.name for each in declared if each.name in inputs and has_only_ones(each)]
    interpreter = Interpreter(model_content=converted(Path(path).read_bytes(), tuple(kept)))
    slots = interpreter.get_input_details()
    given = {}
    for slot in slots:
        data = inputs[slot["name"]]
        data = data if slot["name"] in kept or data.ndim == 0 else laid_out(data, slot)
        given[slot["index"]] = data.astype(slot["dtype"])
        interpreter.resize_tensor_input(slot["index"], data.shape)
    interpreter.allocate_tensors()

    def run() -> list[Any]:
        for index, data in given.items():
            interpreter.set_tensor(index, data)
        interpreter.invoke()
        results = interpreter.get_output_details()
        return [np.array(interpreter.get_tensor(slot["index"])) for slot in results]

    return run
