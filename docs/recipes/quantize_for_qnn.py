"""quantize_for_qnn.py MODEL OUTPUT SAMPLE.npz...: from a float model to one for Qualcomm's NPU."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx_resize_fix
from onnxruntime.quantization import CalibrationDataReader, quantize
from onnxruntime.quantization.execution_providers.qnn import get_qnn_qdq_config


class Samples(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, paths: list[str]) -> None:
        self.paths = iter(paths)

    def get_next(self) -> dict[str, Any] | None:
        path = next(self.paths, None)
        return dict(np.load(path)) if path else None


def fix(model: Path, output: Path, target: str) -> None:
    report = onnx_resize_fix.fix(model, output, target=target)
    if report["exit_status"] != 0:
        sys.exit(
            f"run onnx-resize-fix --check --target {target} on the model: {report['models'][0]}"
        )


def main(model: Path, output: Path, samples: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        prepared, quantized = Path(folder, "prepared.onnx"), Path(folder, "quantized.onnx")
        # First, so that the scales are initializers, which the quantizer leaves alone.
        fix(model, prepared, "generic")
        quantize(prepared, quantized, get_qnn_qdq_config(prepared, Samples(samples)))
        # Last, so that what replaces a Resize is built for its bit width.
        fix(quantized, output, "qnn-htp")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
