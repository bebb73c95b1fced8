import importlib.util
import shutil
import subprocess
from pathlib import Path

import ncnn
import numpy as np

# Importing the package would need torch.
PNNX = Path(importlib.util.find_spec("pnnx").origin).with_name("pnnx")


def run(path, inputs):
    shutil.rmtree("pnnx", ignore_errors=True)
    Path("pnnx").mkdir()
    shutil.copy(path, "pnnx/m.onnx")
    shapes = ",".join(str(list(data.shape)).replace(" ", "") for data in inputs.values())
    subprocess.run([PNNX, "m.onnx", f"inputshape={shapes}", "fp16=0"], cwd="pnnx", check=True, timeout=300)
    net = ncnn.Net()
    for option in ("use_fp16_packed", "use_fp16_storage", "use_fp16_arithmetic", "use_bf16_storage"):
        setattr(net.opt, option, False)
    if net.load_param("pnnx/m.ncnn.param") or net.load_model("pnnx/m.ncnn.bin"):
        raise RuntimeError("ncnn lacks a layer")

    def run_item(item):
        extractor = net.create_extractor()
        for index, data in enumerate(inputs.values()):
            extractor.input(f"in{index}", ncnn.Mat(np.ascontiguousarray(data[item])).clone())
        results = [extractor.extract(name) for name in sorted(net.output_names())]
        if any(status for status, _ in results):
            raise RuntimeError("ncnn failed")
        return [np.array(output) for _, output in results]

    # ncnn has no batch axis.
    items = [run_item(item) for item in range(len(next(iter(inputs.values()))))]
    return [np.stack(outputs) for outputs in zip(*items, strict=True)]


def start():
    return run
