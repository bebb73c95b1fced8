from qonnx.core.modelwrapper import ModelWrapper
from qonnx.core.onnx_exec import execute_onnx
from qonnx.util.cleanup import cleanup_model

import tests.adapters.ort  # noqa: F401  (switches the telemetry of the runtime under it off)


def execute(model, inputs):
    # The cleanup renames the inputs.
    renamed = dict(zip([value.name for value in model.graph.input], inputs.values(), strict=False))
    outputs = execute_onnx(model, renamed)
    return [outputs[value.name] for value in model.graph.output]


def cleaned(path):
    return cleanup_model(ModelWrapper(path))


def start():
    return lambda path, inputs: execute(cleaned(path), inputs)
