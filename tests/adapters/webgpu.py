import onnxruntime_ep_webgpu as webgpu

from tests.adapters.ort import start_plugin


def start():
    # Shape arithmetic always runs on the CPU there. A Resize never falls back: it fails.
    return start_plugin(webgpu.get_ep_name(), webgpu.get_library_path(), {}, fallback=True)
