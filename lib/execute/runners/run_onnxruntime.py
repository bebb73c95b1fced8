# ONNX Runtime, with one of its built-in providers or with a plugin.
import importlib
import json
import os
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
ort = importlib.import_module("onnxruntime")
ort.disable_telemetry_events()
CPU = "CPUExecutionProvider"


def version(provider: str = CPU, plugin: str = "") -> str:
    if plugin:
        plugin_devices(plugin)
    elif provider not in ort.get_available_providers():
        raise RuntimeError(f"ONNX Runtime {ort.__version__} has no {provider}")
    return f"(ONNX Runtime {ort.__version__})"


@cache
def plugin_devices(plugin: str) -> tuple[list[Any], dict[str, str]]:
    """`plugin` is qnn-htp, qnn-gpu, webgpu or a library's path. Also gives its settings."""
    name, library, settings = "plugin", plugin, {}
    if plugin == "webgpu":
        library = importlib.import_module("onnxruntime_ep_webgpu").get_library_path()
    elif plugin in ("qnn-htp", "qnn-gpu"):
        qnn = importlib.import_module("onnxruntime_qnn")
        name, library = "QNNExecutionProvider", qnn.get_library_path()
        if plugin == "qnn-gpu":
            settings = {"backend_path": qnn.get_qnn_gpu_path()}
        else:
            # The emulator on x86 needs a chip to emulate. 57 is Snapdragon 8 Gen 3.
            settings = {"backend_path": qnn.get_qnn_htp_path(), "soc_model": "57"}
            settings["offload_graph_io_quantization"] = "0"
    known = {device.ep_name for device in ort.get_ep_devices()}
    ort.register_execution_provider_library(name, library)
    devices = [device for device in ort.get_ep_devices() if device.ep_name not in known]
    if not devices:
        raise RuntimeError(f"{plugin} finds no device on this machine")
    return devices[:1], settings


def load_on_plugin(path: str, plugin: str, allows_cpu: bool) -> Any:
    options = ort.SessionOptions()
    if not allows_cpu:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.add_provider_for_devices(*plugin_devices(plugin))
    return ort.InferenceSession(path, options, enable_fallback=False)


def run_on_provider(
    path: str, inputs: dict[str, Any], provider: str, options: Any
) -> tuple[list[Any], Collection[str]]:
    """The outputs, and the operators that the provider has left to the CPU."""
    # The profile tells, since old releases cannot switch the fallback off.
    options.enable_profiling = True
    settings = {}
    if provider == "DmlExecutionProvider":
        # DirectML supports no memory patterns. Without device_id it needs DXCore.
        options.enable_mem_pattern, settings = False, {"device_id": 0}
    session = ort.InferenceSession(path, options, providers=[(provider, settings)])
    try:
        # If the provider does not start, ONNX Runtime only warns, and uses the CPU.
        if session.get_providers()[0] != provider:
            raise RuntimeError(f"{provider} did not start.")
        session.disable_fallback()
        results = session.run(None, inputs)
    finally:
        profile = Path(session.end_profiling())
        events = [event.get("args", {}) for event in json.loads(profile.read_bytes())]
        profile.unlink()
    return results, {each["op_name"] for each in events if each.get("provider") == CPU}


def load(
    path: str, inputs: dict[str, Any], outputs: Sequence[str], provider: str = CPU, plugin: str = ""
) -> Callable[[], list[Any]]:
    if plugin:
        # On Qualcomm's chips, a model counts as running only if all of it stays on the device.
        session = load_on_plugin(path, plugin, allows_cpu=not plugin.startswith("qnn"))
    elif provider == CPU:
        session = ort.InferenceSession(path, providers=[CPU])
    else:
        return lambda: run_on_provider(path, inputs, provider, ort.SessionOptions())[0]
    return lambda: list(session.run(None, inputs))
