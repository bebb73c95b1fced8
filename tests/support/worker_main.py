"""Runs models on one backend, in that backend's own environment.

Reads a JSON request a line, and answers each with a line: {} or {"error": ...}.
"""

import json
import os
import sys
import warnings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
warnings.simplefilter("ignore")

import numpy as np  # noqa: E402
import onnxruntime as ort  # noqa: E402

ort.set_default_logger_severity(4)
ort.disable_telemetry_events()


def onnx_runtime():
    return lambda path, inputs: ort.InferenceSession(path, providers=["CPUExecutionProvider"]).run(
        None, inputs
    )


def qnn_htp():
    import onnxruntime_qnn

    provider = "QNNExecutionProvider"
    ort.register_execution_provider_library(provider, onnxruntime_qnn.get_library_path())
    devices = [device for device in ort.get_ep_devices() if device.ep_name == provider]
    settings = {
        "backend_path": onnxruntime_qnn.get_qnn_htp_path(),
        "soc_model": "57",
        "offload_graph_io_quantization": "0",
    }

    def run(path, inputs):
        options = ort.SessionOptions()
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        options.add_provider_for_devices(devices, settings)
        session = ort.InferenceSession(path, options, enable_fallback=False)
        return session.run(None, inputs) if inputs else []

    return run


def execute(model, inputs):
    from qonnx.core.onnx_exec import execute_onnx

    # The cleanup renames the inputs.
    renamed = dict(zip([value.name for value in model.graph.input], inputs.values(), strict=False))
    outputs = execute_onnx(model, renamed)
    return [outputs[value.name] for value in model.graph.output]


def cleaned(path):
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.util.cleanup import cleanup_model

    return cleanup_model(ModelWrapper(path))


def qonnx():
    return lambda path, inputs: execute(cleaned(path), inputs)


def finn():
    """Converts the model, and runs FINN's own model of the hardware that it would build."""
    from finn.transformation.fpgadataflow.convert_to_hw.upsample import InferUpsample
    from finn.transformation.streamline.reorder import MakeScaleResizeNHWC
    from qonnx.core.datatype import DataType
    from qonnx.transformation.infer_data_layouts import InferDataLayouts
    from qonnx.transformation.infer_datatypes import InferDataTypes
    from qonnx.transformation.infer_shapes import InferShapes

    def run(path, inputs):
        model = cleaned(path)
        model.set_tensor_datatype(model.graph.input[0].name, DataType["UINT8"])
        steps = [
            InferDataLayouts,
            MakeScaleResizeNHWC,
            InferShapes,
            InferDataTypes,
            InferDataLayouts,
            InferUpsample,
        ]
        for step in steps:
            model = model.transform(step())
        operators = {node.op_type for node in model.graph.node} - {"Transpose"}
        if operators != {"UpsampleNearestNeighbour"}:
            raise RuntimeError(f"not converted: {sorted(operators)}")
        return execute(model, inputs)

    return run


def serve(backend):
    # Backends print as they like, so the answers get the real standard output to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    run = {"ort": onnx_runtime, "qnn-htp": qnn_htp, "qonnx": qonnx, "finn": finn}[backend]()
    print("{}", file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            np.savez(request["outputs"], *run(request["model"], dict(np.load(request["inputs"]))))
            answer = {}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
