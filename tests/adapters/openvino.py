import sys
from functools import cache

from tests.adapters import uses_defaults


@cache
def core():
    # Its converter reports usage when it is imported.
    sys.modules["openvino.tools.ovc"] = None
    import openvino

    return openvino.Core()


def load(path, inputs):
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    compiled = core().compile_model(path, "CPU", {} if uses_defaults() else settings)
    return lambda: list(compiled(inputs, share_outputs=True).values())


def start():
    core()
    return lambda path, inputs: load(path, inputs)()
