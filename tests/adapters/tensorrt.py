"""Builds an engine. With no GPU nothing runs, so the outputs are zeros of the engine's shapes, or a
scalar where only a run would show the shape."""

import importlib

import numpy as np


def start():
    importlib.import_module("tensorrt_rtx_libs")
    trt = importlib.import_module("tensorrt_rtx_bindings")
    logger = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(logger)

    def run(path, inputs):
        network = builder.create_network()
        parser = trt.OnnxParser(network, logger)
        if not parser.parse_from_file(path):
            raise RuntimeError(str(parser.get_error(0)))
        profile = builder.create_optimization_profile()
        for index in range(network.num_inputs):
            tensor = network.get_input(index)
            tensor.shape = inputs[tensor.name].shape
        for tensor in map(network.get_input, range(network.num_inputs)):
            if tensor.is_shape_tensor:
                profile.set_shape_input(tensor.name, *[inputs[tensor.name].tolist()] * 3)
        config = builder.create_builder_config()
        config.add_optimization_profile(profile)
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.SM89, 0)
        if builder.build_serialized_network(network, config) is None:
            raise RuntimeError("no engine was built")
        shapes = [tuple(network.get_output(i).shape) for i in range(network.num_outputs)]
        return [np.zeros(() if -1 in shape else shape) for shape in shapes]

    return run
