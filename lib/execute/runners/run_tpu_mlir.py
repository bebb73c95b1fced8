# pip install tpu_mlir[onnx,torch]
# Sophgo's TPU-MLIR, compiled in float32 for the BM1684X, in its simulator. It runs only on Linux.
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

# Importing it sets the library path for a new process. That path holds Ubuntu's C library, which
# crashes under another system's loader, so the system's own is loaded first.
importlib.import_module("tpu_mlir")
if not os.environ.get("HAS_TPU_MLIR_PATHS"):
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    libc = next(Path(each) for each in mapped if each.endswith("/libc.so.6"))
    system = [str(libc.with_name(name)) for name in ("libc.so.6", "libm.so.6", "libpthread.so.0")]
    os.environ.update(HAS_TPU_MLIR_PATHS="1", LD_PRELOAD=" ".join(system))
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])

transform = importlib.import_module("tpu_mlir.python.tools.model_transform")
simulator = importlib.import_module("tpu_mlir.python.tools.model_runner")
shell = importlib.import_module("tpu_mlir.python.utils.mlir_shell")
# It would be imported again for each model, with PyTorch.
importlib.import_module("transform.OnnxConverter")


def version() -> str:
    return metadata.version("tpu_mlir")


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    # It caches compiled kernels in the home folder, and a Resize that it finds there outputs zeros.
    os.environ["PPL_CACHE_PATH"] = os.path.abspath("kernels")
    try:
        transform.OnnxTransformer("model", path).model_transform("top.mlir")
        shell.mlir_lowering("top.mlir", "tpu.mlir", "F32", "bm1684x")
        shell.mlir_to_model(tpu_mlir="tpu.mlir", bmodel_path="model.bmodel", final_mlir="end.mlir")
    except RuntimeError as error:
        # Such a message holds only the command line.
        if not str(error).startswith("[!Error]: tpuc-opt"):
            raise
        raise RuntimeError(f"tpuc-opt failed on {str(error).split()[2]}") from None
    return lambda: list(simulator.model_inference(inputs, "model.bmodel", dump_all=False).values())
