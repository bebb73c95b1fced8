import importlib.util
import re
import shutil
import subprocess
from pathlib import Path

import ncnn
import numpy as np

from tests.adapters import uses_defaults

# Importing the package would need torch.
PNNX = Path(importlib.util.find_spec("pnnx").origin).with_name("pnnx")


def load(path, inputs):
    shutil.rmtree("pnnx", ignore_errors=True)
    Path("pnnx").mkdir()
    shutil.copy(path, "pnnx/m.onnx")
    shapes = ",".join(
        f"{list(data.shape)}{data.dtype.kind}{data.itemsize * 8}".replace(" ", "")
        for data in inputs.values()
    )
    # ncnn itself holds every type as float32.
    floats = list(map(np.float32, inputs.values()))
    options = [] if uses_defaults() else ["fp16=0"]
    subprocess.run(
        [PNNX, "m.onnx", f"inputshape={shapes}", *options], cwd="pnnx", check=True, timeout=300
    )
    net = ncnn.Net()
    if not uses_defaults():
        net.opt.num_threads = 1
        for option in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"):
            setattr(net.opt, f"use_{option}", False)
    if net.load_param("pnnx/m.ncnn.param") or net.load_model("pnnx/m.ncnn.bin"):
        raise RuntimeError("ncnn lacks a layer")

    # The script that pnnx writes says which axis of each tensor it took for the batch.
    script = Path("pnnx/m_ncnn.py").read_text()

    def batch_axis(name):
        found = re.search(rf"{name}\.numpy\(.*batch_index=(\d+)", script)
        return int(found[1])

    axes = {name: batch_axis(name) for name in net.input_names()}
    results = {f"out{i}": batch_axis(f"out{i}") for i in range(len(net.output_names()))}

    def once():
        extractor = net.create_extractor()
        for (name, axis), data in zip(axes.items(), floats, strict=True):
            extractor.input(name, ncnn.Mat(data, batch_index=axis).clone())
        outputs = []
        for name, axis in results.items():
            status, output = extractor.extract(name)
            if status:
                raise RuntimeError("ncnn failed")
            outputs.append(np.array(output.numpy(batch_index=axis)))
        return outputs

    return once


def start():
    return lambda path, inputs: load(path, inputs)()
