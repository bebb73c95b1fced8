# OpenVINO, on the CPU.
import importlib
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

# Its converter reports usage when it is imported.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
openvino = importlib.import_module("openvino")


def version() -> str:
    return str(openvino.__version__).split("-")[0]


@cache
def core() -> Any:
    return openvino.Core()


def load(
    path: str, inputs: dict[str, Any], outputs: Sequence[str], **settings: Any
) -> Callable[[], list[Any]]:
    compiled = core().compile_model(path, "CPU", settings)
    return lambda: list(compiled(inputs, share_outputs=True).values())
