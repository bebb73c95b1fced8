# tract.
from collections.abc import Callable, Sequence
from typing import Any

import tract


def version() -> str:
    return str(tract.version())


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    model = tract.onnx().load(path).into_model().into_runnable()
    return lambda: [output.to_numpy() for output in model.run(list(inputs.values()))]
