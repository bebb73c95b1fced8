"""Builds an engine. With no GPU nothing runs, so the outputs are zeros of the engine's shapes, or a
scalar where only a run would show the shape."""

import importlib

import numpy as np

from lib.execute.runners.run_tensorrt import build


def start():
    importlib.import_module("tensorrt_rtx_libs")
    trt = importlib.import_module("tensorrt_rtx_bindings")
    builder = trt.Builder(trt.Logger(trt.Logger.ERROR))

    def run(path, inputs):
        config = builder.create_builder_config()
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.SM89, 0)
        _, shapes = build(trt, builder, config, path, inputs)
        return [np.zeros(() if -1 in shape else shape) for shape in shapes]

    return run
