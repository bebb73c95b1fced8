"""The backends that can run here."""

import dataclasses
import re
from dataclasses import dataclass

import numpy as np

from tests.support.nodes import Quantization


@dataclass(frozen=True)
class Backend:
    name: str
    target: str
    environment: str
    worker: str
    tolerance: float = 1e-4
    quantization: Quantization | None = None
    # It takes whole numbers only, and builds nothing but repetition.
    hardware: bool = False
    # The share of nodes that must be right afterwards. The others must be reported.
    least_right: float = 1
    # The dynamic nodes that must need no pin: "all", or "shapes" for those whose scales and sizes
    # come from shapes or constants.
    stays_dynamic: str = ""
    # With its default settings and among other operators, as a share of the largest output.
    default_tolerance: float = 1e-3
    # It takes seconds for a model, and so gets fewer nodes in context.
    is_slow: bool = False
    # It loads no model of a later one.
    newest_opset: int = 23
    # Its converter may leave the output with its channels at the other end.
    moves_channels: bool = False
    # What is reported must still build, with the help of the CPU.
    builds_all: bool = False

    @property
    def computes(self):
        """False if it only builds the model, and gives shapes."""
        return self.tolerance < np.inf

    @property
    def quantized_type(self):
        return self.quantization.dtype if self.quantization else None

    @property
    def bare_target(self):
        """For every release."""
        return re.sub("@[0-9.]+", "", self.target)

    def paired_with(self, other):
        return dataclasses.replace(self, target=f"{self.target},{other}") if other else self

    def laid_out(self, actual, expected):
        """The output in whichever of the backend's layouts is nearer to the expected one."""
        moved = []
        if self.moves_channels and actual.ndim > 2:
            moved = [np.moveaxis(actual, -1, 1), np.moveaxis(actual, 1, -1)]
        fitting = [each for each in [actual, *moved] if each.shape == expected.shape]
        return min(fitting, key=lambda each: np.abs(each - expected).max(), default=actual)

    def tolerance_for(self, node):
        """In 16 bits, more than two taps miss the 2 steps, in the NPU's own cubic as in ours."""
        wide = self.quantization and self.quantization.dtype is np.uint16
        many_taps = node.mode == "cubic" or node.attributes.get("antialias")
        return 6.5 * self.quantization.step if wide and many_taps else self.tolerance


def steps(count, dtype):
    quantization = Quantization(dtype)
    return {"tolerance": (count + 0.5) * quantization.step, "quantization": quantization}


# For a backend whose default is, or on some processors is, a 16-bit float.
SIXTEEN_BITS = {"default_tolerance": 2e-2}


BACKENDS = [
    Backend(
        "ort-cpu-1.18", "ort-cpu@1.18", "ort-1.18", "ort", stays_dynamic="all", newest_opset=21
    ),
    Backend("ort-cpu-1.26", "ort-cpu@1.26", "test", "ort", stays_dynamic="all"),
    Backend("ort-cpu-1.30", "ort-cpu@1.30", "ort-1.30", "ort", stays_dynamic="all"),
    Backend("ort-cpu-1.31", "ort-cpu@1.31", "qnn", "ort", stays_dynamic="all"),
    # Its floats are float16, which has steps of 1e-3 near 1.
    Backend("qnn-htp-float", "qnn-htp@2.7", "qnn", "qnn_htp", tolerance=4e-3, **SIXTEEN_BITS),
    Backend(
        "qnn-htp-uint8",
        "qnn-htp@2.7",
        "qnn",
        "qnn_htp",
        default_tolerance=4e-2,
        **steps(2, np.uint8),
    ),
    Backend(
        "qnn-htp-uint16", "qnn-htp@2.7", "qnn", "qnn_htp", **steps(2, np.uint16), **SIXTEEN_BITS
    ),
    Backend("qonnx-0.3", "qonnx@0.3", "qonnx-0.3", "qonnx"),
    Backend("qonnx-1.0", "qonnx@1.0", "qonnx-1.0", "qonnx"),
    Backend("finn-plus-1.6", "finn@1.6", "qonnx-1.0", "finn", hardware=True, least_right=0.1),
    Backend("opencv-4.13", "opencv@4", "opencv-4", "opencv"),
    Backend("opencv-5.0", "opencv@5", "opencv-5", "opencv", stays_dynamic="shapes"),
    Backend(
        "openvino-2026.4",
        "openvino",
        "openvino",
        "openvino",
        stays_dynamic="shapes",
        **SIXTEEN_BITS,
    ),
    Backend("tract-0.23", "tract", "tract", "tract", stays_dynamic="shapes"),
    Backend("mnn-3.6", "mnn", "mnn", "mnn", stays_dynamic="shapes"),
    Backend("ncnn-20261020", "ncnn", "ncnn", "ncnn", least_right=0.8, **SIXTEEN_BITS),
    Backend("webgpu-0.4", "webgpu", "webgpu", "webgpu"),
    Backend(
        "directml-1.24", "directml", "directml", "directml", stays_dynamic="shapes", is_slow=True
    ),
    Backend("xnnpack-1.21", "xnnpack", "xnnpack", "xnnpack", stays_dynamic="all", newest_opset=22),
    Backend("tensorrt-rtx-1.7", "tensorrt", "tensorrt", "tensorrt", tolerance=np.inf, is_slow=True),
    Backend("litert-2.6", "litert", "litert", "litert", moves_channels=True, is_slow=True),
    *(
        Backend(
            f"rknn-{chip}",
            f"rknn@{chip[2:]}",
            "rknn",
            chip,
            tolerance=np.inf,
            least_right=0.3,
            builds_all=True,
            is_slow=True,
            newest_opset=19,
        )
        for chip in ("rk3588", "rv1106")
    ),
    Backend("no-resize", "no-resize", "test", "ort", stays_dynamic="all"),
]


# Those that run on this CPU, whose files in lib/target/backends have rates.
TIMED = [
    "ort-cpu-1.26",
    "openvino-2026.4",
    "opencv-4.13",
    "opencv-5.0",
    "tract-0.23",
    "mnn-3.6",
    "ncnn-20261020",
]


def backend_named(name: str) -> Backend:
    return next(backend for backend in BACKENDS if backend.name == name)
