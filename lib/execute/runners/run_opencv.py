# OpenCV's DNN module.
from collections.abc import Callable, Sequence
from typing import Any

import cv2


def version() -> str:
    return str(cv2.__version__)


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    net = cv2.dnn.readNetFromONNX(path)
    for name, data in inputs.items():
        # A bare array of rank 3 would be taken for an image with channels.
        net.setInput(cv2.Mat(data, wrap_channels=False), name)
    return lambda: list(net.forward(outputs or net.getUnconnectedOutLayersNames()))
