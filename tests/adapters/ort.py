import json
import os
from pathlib import Path

import onnxruntime as ort

ort.set_default_logger_severity(4)
ort.disable_telemetry_events()


def load(path, inputs):
    """For timing, on one thread."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)


def start():
    def run(path, inputs):
        return ort.InferenceSession(path, providers=["CPUExecutionProvider"]).run(None, inputs)

    return run


def start_provider(provider, settings, watched=None, unwatched=()):
    """Raises if one of the `watched` operators, or by default any, is left to the CPU provider."""
    assert provider in ort.get_available_providers()

    def run(path, inputs):
        options = ort.SessionOptions()
        options.enable_mem_pattern, options.intra_op_num_threads = False, 1
        # The profile tells, since old releases cannot switch the fallback off.
        options.enable_profiling = True
        session = ort.InferenceSession(path, options, providers=[(provider, settings)])
        assert session.get_providers()[0] == provider
        session.disable_fallback()
        try:
            outputs = session.run(None, inputs)
        finally:
            profile = Path(session.end_profiling())
            nodes = [event.get("args", {}) for event in json.loads(profile.read_text())]
            profile.unlink()
        left = {each["op_name"] for each in nodes if each.get("provider") == "CPUExecutionProvider"}
        left -= set(unwatched)
        if left & (watched or left) and not os.environ.get("CPU_FALLBACK"):
            raise RuntimeError(f"left to the CPU: {sorted(left)}")
        return outputs

    return run


def start_plugin(provider, library, settings):
    """With no inputs, the model is only loaded."""
    ort.register_execution_provider_library(provider, library)
    devices = [device for device in ort.get_ep_devices() if device.ep_name == provider][:1]

    def run(path, inputs):
        options = ort.SessionOptions()
        if not os.environ.get("CPU_FALLBACK"):
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        options.add_provider_for_devices(devices, settings)
        session = ort.InferenceSession(path, options, enable_fallback=False)
        return session.run(None, inputs) if inputs else []

    return run
