"""ONNX Runtime 1.26 on the CPU, in this process."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

ort.set_default_logger_severity(4)
ort.disable_telemetry_events()

# The folder with its library.
LIBRARY = Path(ort.__file__).with_name("capi")


def session_of(model, optimize=True):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    if not optimize:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    source = str(model) if isinstance(model, Path) else model.SerializeToString()
    return ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def run(model, inputs, optimize=True):
    return session_of(model, optimize).run(None, inputs)


def try_run(model, inputs, optimize=True):
    try:
        return run(model, inputs, optimize)
    except Exception:
        return None


def noise(model, shapes=None, seed=0):
    """Seeded inputs for a model; `shapes` gives those that it leaves dynamic."""
    generator = np.random.default_rng(seed)
    stored = {tensor.name for tensor in model.graph.initializer}
    inputs = {}
    for value in model.graph.input:
        if value.name in stored:
            continue
        tensor = value.type.tensor_type
        shape = (shapes or {}).get(value.name) or [axis.dim_value for axis in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        scale = 100 if np.issubdtype(dtype, np.integer) else 1
        inputs[value.name] = np.asarray(generator.random(shape) * scale).astype(dtype)
    return inputs
