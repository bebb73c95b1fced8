import os

from lib.execute.runners import run_onnxruntime
from lib.execute.runners.run_onnxruntime import ort

ort.set_default_logger_severity(4)


def one_thread():
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    return options


def load(path, inputs):
    """For timing."""
    session = ort.InferenceSession(path, one_thread(), providers=["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)


def start():
    return lambda path, inputs: run_onnxruntime.load(path, inputs, ())()


def start_provider(provider, watched=None, unwatched=()):
    """Raises if one of the `watched` operators, or by default any, is left to the CPU provider."""
    run_onnxruntime.version(provider)

    def run(path, inputs):
        outputs, on_cpu = run_onnxruntime.run_on_provider(path, inputs, provider, one_thread())
        left = set(on_cpu) - set(unwatched)
        if left & (watched or left) and not os.environ.get("CPU_FALLBACK"):
            raise RuntimeError(f"left to the CPU: {sorted(left)}")
        return outputs

    return run


def start_plugin(plugin):
    """With no inputs, the model is only loaded."""
    run_onnxruntime.version(plugin=plugin)

    def run(path, inputs):
        session = run_onnxruntime.load_on_plugin(path, plugin, bool(os.environ.get("CPU_FALLBACK")))
        return session.run(None, inputs) if inputs else []

    return run
