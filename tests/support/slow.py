"""Which tests belong to `tools/dev slow`, so that `tools/dev test` stays within its time."""

import pytest

# The beginnings of the names of the environments that take long to install or to run.
SLOW_ENVIRONMENTS = (
    "iree",
    "litert",
    "nncase",
    "pytorch",
    "qonnx",
    "rknn",
    "tensorrt",
    "tf2onnx",
    "tpu-mlir",
    "tvm",
    "vulkan",
    "webgpu",
    "wine",
)


def is_slow(environment: str) -> bool:
    return environment.startswith(SLOW_ENVIRONMENTS)


def slow(*values):
    """The parameters of one slow case of a test whose other cases are fast."""
    return pytest.param(*values, marks=pytest.mark.slow)
