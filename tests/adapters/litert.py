from lib.execute.runners import run_litert
from tests.adapters import uses_defaults


def start():
    return lambda path, inputs: run_litert.load(
        path, inputs, (), kept=() if uses_defaults() else list(inputs)
    )()
