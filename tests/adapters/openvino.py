from lib.execute.runners import run_openvino
from tests.adapters import uses_defaults

EXACT = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}


def load(path, inputs):
    return run_openvino.load(path, inputs, (), **({} if uses_defaults() else EXACT))


def start():
    run_openvino.core()
    return lambda path, inputs: load(path, inputs)()
