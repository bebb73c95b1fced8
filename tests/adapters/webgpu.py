import onnxruntime_ep_webgpu as webgpu

from tests.adapters.ort import start_plugin


def start():
    return start_plugin(webgpu.get_ep_name(), webgpu.get_library_path(), {})
