# TensorRT, on the first GPU.
import importlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def version() -> str:
    trt = importlib.import_module("tensorrt")
    checked(importlib.import_module("cuda.bindings.runtime").cudaGetDeviceCount())
    return str(trt.__version__)


def checked(answer: Sequence[Any]) -> Any:
    """Each call of CUDA gives a status, and then its result if it has one."""
    if int(answer[0]):
        raise RuntimeError(f"CUDA says: {answer[0]!r}")
    return answer[-1]


def build(
    trt: Any, builder: Any, config: Any, path: str, inputs: dict[str, Any]
) -> tuple[Any, list[tuple[int, ...]]]:
    """The serialized engine for the shapes of these inputs, and the shapes of its outputs."""
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, builder.logger)
    if not parser.parse_from_file(path):
        raise RuntimeError(str(parser.get_error(0)))
    profile = builder.create_optimization_profile()
    tensors = [network.get_input(index) for index in range(network.num_inputs)]
    for tensor in tensors:
        tensor.shape = inputs[tensor.name].shape
    for tensor in tensors:
        if tensor.is_shape_tensor:
            profile.set_shape_input(tensor.name, *[inputs[tensor.name].tolist()] * 3)
    config.add_optimization_profile(profile)
    engine = builder.build_serialized_network(network, config)
    if engine is None:
        raise RuntimeError("No engine was built.")
    return engine, [tuple(network.get_output(i).shape) for i in range(network.num_outputs)]


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    trt = importlib.import_module("tensorrt")
    cuda = importlib.import_module("cuda.bindings.runtime")
    logger = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(logger)
    serialized, _ = build(trt, builder, builder.create_builder_config(), path, inputs)
    runtime = trt.Runtime(logger)

    # Some outputs get their shapes only during the run.
    class Allocator(trt.IOutputAllocator):  # type: ignore[name-defined, misc]
        def reallocate_output(self, name: str, memory: int, size: int, alignment: int) -> Any:
            memories[name] = checked(cuda.cudaMalloc(max(size, 1)))
            return memories[name]

        def notify_shape(self, name: str, shape: Sequence[int]) -> None:
            shapes[name] = tuple(shape)

    memories: dict[str, Any] = {}
    shapes: dict[str, tuple[int, ...]] = {}

    def copy(to: int, source: int, size: int) -> None:
        checked(cuda.cudaMemcpy(to, source, size, cuda.cudaMemcpyKind.cudaMemcpyDefault))

    def run() -> list[Any]:
        engine = runtime.deserialize_cuda_engine(serialized)
        context, allocator = engine.create_execution_context(), Allocator()
        types = {name: trt.nptype(engine.get_tensor_dtype(name)) for name in [*inputs, *outputs]}
        given = {name: np.array(data, types[name], order="C") for name, data in inputs.items()}
        for name, data in given.items():
            address = data.ctypes.data
            if engine.get_tensor_location(name) == trt.TensorLocation.DEVICE:
                address = memories[name] = checked(cuda.cudaMalloc(max(data.nbytes, 1)))
                copy(address, data.ctypes.data, data.nbytes)
            context.set_tensor_address(name, address)
        for name in outputs:
            context.set_output_allocator(name, allocator)
        if not context.execute_async_v3(0):
            raise RuntimeError("The run failed.")
        checked(cuda.cudaDeviceSynchronize())
        results = {name: np.empty(shapes[name], types[name]) for name in outputs}
        for name, result in results.items():
            copy(result.ctypes.data, memories[name], result.nbytes)
        while memories:
            checked(cuda.cudaFree(memories.popitem()[1]))
        return list(results.values())

    return run
