import cv2

from tests.adapters import uses_defaults


def load(path, inputs):
    cv2.setNumThreads(-1 if uses_defaults() else 1)
    net = cv2.dnn.readNetFromONNX(path)
    for name, data in inputs.items():
        # A bare array of rank 3 would be taken for an image with channels.
        net.setInput(cv2.Mat(data, wrap_channels=False), name)
    return lambda: net.forward(net.getUnconnectedOutLayersNames())


def start():
    return lambda path, inputs: load(path, inputs)()
