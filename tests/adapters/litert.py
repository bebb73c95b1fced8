"""Converts with onnx2tf, as its defaults do, and runs the float32 file on LiteRT's CPU kernels."""

import os
import shutil
import sys
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnx2tf
from ai_edge_litert.interpreter import Interpreter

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
        keep_shape_absolutely_input_names=list(names),
        non_verbose=True,
    )
    return Path("litert/m_float32.tflite").read_bytes()


def run(path, inputs):
    interpreter = Interpreter(
        model_content=converted(Path(path).read_bytes(), tuple(inputs)), num_threads=1
    )

    slots = interpreter.get_input_details()
    for slot in slots:
        interpreter.resize_tensor_input(slot["index"], inputs[slot["name"]].shape)
    interpreter.allocate_tensors()
    for slot in slots:
        interpreter.set_tensor(slot["index"], inputs[slot["name"]].astype(slot["dtype"]))
    interpreter.invoke()
    return [
        np.array(interpreter.get_tensor(slot["index"])) for slot in interpreter.get_output_details()
    ]


def start():
    return run
