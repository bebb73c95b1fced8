from tests.adapters.ort import start_plugin


def start():
    return start_plugin("webgpu")
