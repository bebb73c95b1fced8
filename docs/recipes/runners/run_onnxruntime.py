"""A runner for ONNX Runtime, with any execution provider."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--provider", default="CPUExecutionProvider")
parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
parser.add_argument("--plugin", metavar="LIBRARY", help="for a provider that is not built in")
parser.add_argument("--allow-cpu", action="store_true", help="let it leave nodes to the CPU")
parser.add_argument("folders", nargs="+", type=Path)
arguments = parser.parse_args()
settings = dict(option.split("=", 1) for option in arguments.option)

ort.disable_telemetry_events()
if arguments.plugin:
    ort.register_execution_provider_library(arguments.provider, arguments.plugin)
elif arguments.provider not in ort.get_available_providers():
    parser.error(f"{arguments.provider} is not available")


def run(folder: Path, inputs: list[Any]) -> Any:
    options = ort.SessionOptions()
    if arguments.provider != "CPUExecutionProvider" and not arguments.allow_cpu:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    providers = None if arguments.plugin else [(arguments.provider, settings)]
    if arguments.plugin:
        devices = [each for each in ort.get_ep_devices() if each.ep_name == arguments.provider]
        options.add_provider_for_devices(devices[:1], settings)
    session = ort.InferenceSession(folder / "model.onnx", options, providers, enable_fallback=False)
    # If the provider does not start, ONNX Runtime only warns, and uses the CPU.
    if arguments.provider not in session.get_providers():
        raise RuntimeError(f"{arguments.provider} did not start")
    return session.run(None, {f"input_{i}": each for i, each in enumerate(inputs)})


for folder in arguments.folders:
    count = len(list(folder.glob("input_*.npy")))
    try:
        outputs = run(folder, [np.load(folder / f"input_{i}.npy") for i in range(count)])
        for i, output in enumerate(outputs):
            np.save(folder / f"output_{i}.npy", output)
    except Exception as error:
        (folder / "error.txt").write_text(f"{type(error).__name__}: {error}")
