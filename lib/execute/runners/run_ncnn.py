# ncnn, through its converter pnnx.
import importlib.util
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ncnn
import numpy as np


def converter() -> Path:
    # Importing the package would need torch.
    package = importlib.util.find_spec("pnnx")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pnnx'")
    return Path(package.origin).with_name("pnnx")


def version() -> str:
    converter()
    return str(ncnn.__version__)


def load(
    path: str,
    inputs: dict[str, Any],
    outputs: Sequence[str],
    converter_options: Sequence[str] = (),
    **settings: Any,
) -> Callable[[], list[Any]]:
    # It writes its files beside the model, and reads external data from the working folder.
    for old in Path().glob("converted.*"):
        old.unlink()
    shutil.copy(path, "converted.onnx")
    shapes = ",".join(
        f"{list(data.shape)}{data.dtype.kind}{data.itemsize * 8}".replace(" ", "")
        for data in inputs.values()
    )
    words = [str(converter()), "converted.onnx", f"inputshape={shapes}", *converter_options]
    if status := subprocess.run(words, check=False).returncode:
        raise RuntimeError(f"pnnx exited with status {status}.")
    net = ncnn.Net()
    for name, value in settings.items():
        setattr(net.opt, name, value)
    if net.load_param("converted.ncnn.param") or net.load_model("converted.ncnn.bin"):
        raise RuntimeError("ncnn lacks a layer.")

    # The script that pnnx writes says which axis of each tensor it took for the batch.
    script = Path("converted_ncnn.py").read_text()

    def batch_axes(names: Sequence[str]) -> dict[str, int]:
        pattern = r"\b{}\.numpy\(.*batch_index=(\d+)"
        return {name: int(re.findall(pattern.format(name), script)[0]) for name in names}

    sources = batch_axes(net.input_names())
    results = batch_axes([f"out{i}" for i in range(len(outputs or net.output_names()))])
    # ncnn itself holds every type as float32.
    floats = [np.array(data, np.float32) for data in inputs.values()]

    def run() -> list[Any]:
        extractor = net.create_extractor()
        for place, (name, axis) in enumerate(sources.items()):
            # An input that is an output too has the output's name.
            data = floats[int(name[2:]) if name.startswith("in") else place]
            extractor.input(name, ncnn.Mat(data, batch_index=axis).clone())
        arrays = []
        for name, axis in results.items():
            status, output = extractor.extract(name)
            if status:
                raise RuntimeError("The run failed.")
            arrays.append(np.array(output.numpy(batch_index=axis)))
        return arrays

    return run
