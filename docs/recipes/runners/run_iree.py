"""A runner for IREE, on the CPU."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from iree import compiler, runtime
from iree.compiler.tools.import_onnx import __main__ as importer


def run(folder: Path, inputs: list[Any]) -> Any:
    source = str(folder / "model.mlir")
    importer.main(importer.parse_arguments([str(folder / "model.onnx"), "-o", source]))
    program = compiler.compile_file(
        source, target_backends=["llvm-cpu"], extra_args=["--iree-llvmcpu-target-cpu=host"]
    )
    module = runtime.load_vm_flatbuffer(program, driver="local-sync")
    result = module.main(*inputs)
    return [each.to_host() for each in ([result] if hasattr(result, "to_host") else result)]


for folder in map(Path, sys.argv[1:]):
    count = len(list(folder.glob("input_*.npy")))
    try:
        outputs = run(folder, [np.load(folder / f"input_{i}.npy") for i in range(count)])
        for i, output in enumerate(outputs):
            np.save(folder / f"output_{i}.npy", output)
    except Exception as error:
        (folder / "error.txt").write_text(f"{type(error).__name__}: {error}")
