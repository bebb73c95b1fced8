import cv2

from lib.execute.runners import run_opencv
from tests.adapters import uses_defaults


def load(path, inputs):
    cv2.setNumThreads(-1 if uses_defaults() else 1)
    return run_opencv.load(path, inputs, ())


def start():
    return lambda path, inputs: load(path, inputs)()
