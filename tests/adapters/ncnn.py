from lib.execute.runners import run_ncnn
from tests.adapters import uses_defaults

NARROW = ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage")
EXACT = {"converter_options": ["fp16=0"], "num_threads": 1} | {f"use_{x}": False for x in NARROW}


def load(path, inputs):
    return run_ncnn.load(path, inputs, (), **({} if uses_defaults() else EXACT))


def start():
    return lambda path, inputs: load(path, inputs)()
