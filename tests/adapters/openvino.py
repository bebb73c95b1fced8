import sys


def start():
    # Its converter reports usage when it is imported.
    sys.modules["openvino.tools.ovc"] = None
    import openvino

    core = openvino.Core()

    def run(path, inputs):
        compiled = core.compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        return list(compiled(inputs).values())

    return run
