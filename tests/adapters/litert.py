"""Converts with onnx2tf, as its defaults do, and runs the float32 file on LiteRT's CPU kernels."""

import os
import shutil
import sys
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnx
import onnx2tf
from ai_edge_litert.interpreter import Interpreter

from tests.adapters import uses_defaults

# It calls onnxsim as a command.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@lru_cache(maxsize=1)
def converted(model, names):
    shutil.rmtree("litert", ignore_errors=True)
    Path("litert").mkdir()
    # A copy, since it overwrites the model that it is given.
    Path("litert/m.onnx").write_bytes(model)
    onnx2tf.convert(
        "litert/m.onnx",
        output_folder_path="litert",
        keep_shape_absolutely_input_names=list(names) or None,
        non_verbose=True,
    )
    return Path("litert/m_float32.tflite").read_bytes()


def has_only_ones(path):
    """For each input, whether it is dynamic and has no dimension above 1 behind the batch. The
    converter confuses the axes of such an input, so the tool's note tells users to name it."""
    dimensions = {
        value.name: {axis.dim_value for axis in value.type.tensor_type.shape.dim[1:]}
        for value in onnx.load(path).graph.input
    }
    return {name: 0 in each and each <= {0, 1} for name, each in dimensions.items()}


def laid_out(data, slot):
    moved = np.moveaxis(data, 1, -1) if 3 <= data.ndim <= 5 else data
    wanted = zip(slot["shape_signature"], moved.shape, strict=True)
    return moved if all(length in (-1, own) for length, own in wanted) else data


def run(path, inputs):
    # By default the converter moves the channels of each input to the end.
    kept = tuple(filter(has_only_ones(path).get, inputs) if uses_defaults() else inputs)
    interpreter = Interpreter(model_content=converted(Path(path).read_bytes(), kept))
    slots = interpreter.get_input_details()
    given = [
        inputs[slot["name"]] if slot["name"] in kept else laid_out(inputs[slot["name"]], slot)
        for slot in slots
    ]
    for slot, data in zip(slots, given, strict=True):
        interpreter.resize_tensor_input(slot["index"], data.shape)
    interpreter.allocate_tensors()
    for slot, data in zip(slots, given, strict=True):
        interpreter.set_tensor(slot["index"], data.astype(slot["dtype"]))
    interpreter.invoke()
    return [
        np.array(interpreter.get_tensor(slot["index"])) for slot in interpreter.get_output_details()
    ]


def start():
    return run
