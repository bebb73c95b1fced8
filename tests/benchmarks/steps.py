"""Times each kind of step on each backend that runs on this CPU, and fits the rates that
the backend's file in lib/target/backends holds. lib/target/cost.cpp counts the same units for a
plan."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from tests.benchmarks.measure import noise
from tests.support.worker import Refused, Worker

# For each declaration: the file that holds it, the environment and the adapter.
BACKENDS = {
    "const Costs measured::kOnnxRuntime": ("ort_cpu", "test", "ort"),
    "constexpr Costs kOpenVinoCosts": ("openvino", "openvino", "openvino"),
    "constexpr Costs kOpenCv4Costs": ("opencv", "opencv-4", "opencv"),
    "constexpr Costs kOpenCv5Costs": ("opencv", "opencv-5", "opencv"),
    "constexpr Costs kTractCosts": ("tract", "tract", "tract"),
    "constexpr Costs kMnnCosts": ("mnn", "mnn", "mnn"),
    "constexpr Costs kNcnnCosts": ("ncnn", "ncnn", "ncnn"),
}
Shape = tuple[int, ...]
SHAPES: list[Shape] = [(1, 64, 80, 80), (1, 3, 400, 640), (1, 256, 20, 20), (1, 24, 160, 160)]
NARROW: Shape = (1, 64, 640, 4)
# Seconds an element, for a step that a backend fuses away.
LEAST_RATE = 2e-11
FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}


# Its operator, operands and attributes. An operand is x, a constant, or the node so many back.
Node = tuple[str, list[Any], dict[str, Any]]


@dataclass
class Sample:
    """Nodes from x to y, and their work in elements, runs and multiplications."""

    kind: str
    shape: Shape
    nodes: list[Node]
    units: tuple[float, float, float]
    # Its time is taken off.
    without: "Sample | None" = None

    def model(self, backend: str) -> onnx.ModelProto:
        nodes, constants = [], list[onnx.TensorProto]()
        # Keeping two rows leaves out the time to copy the output from the backend. Optimizers
        # move a Slice up, but not a Gather.
        keep: Node = ("Gather", [-1, integers([1, 0])], {"axis": 2})
        if backend == "ncnn":
            keep = ("Slice", [-1, *map(integers, ([0], [2], [2]))], {})
        # MNN would join the Gather with any step that only moves data.
        apart: list[Node] = [("Relu", [-1], {})] if backend == "mnn" else []
        # OpenVINO would move a Transpose past the Gather.
        if backend == "openvino" and self.nodes[-1][0] == "Transpose":
            apart = [("Reshape", [-1, integers([1, 1, -1, 1])], {})]
        for index, (operator, operands, attributes) in enumerate([*self.nodes, *apart, keep]):
            names = []
            for operand in operands:
                if isinstance(operand, np.ndarray):
                    constants.append(numpy_helper.from_array(operand, f"c{len(constants)}"))
                    names.append(constants[-1].name)
                else:
                    names.append(operand if isinstance(operand, str) else str(index + operand))
            nodes.append(helper.make_node(operator, names, [str(index)], **attributes))
        graph = helper.make_graph(
            nodes,
            self.kind,
            [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, self.shape)],
            [
                helper.make_tensor_value_info(
                    nodes[-1].output[0], onnx.TensorProto.FLOAT, [None] * 4
                )
            ],
            constants,
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


def integers(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, np.int64)


def weights(*shape: int) -> NDArray[Any]:
    return noise(shape)


def moves(shape: Shape) -> Iterator[Sample]:
    size = math.prod(shape)
    for axis in (2, 3):
        length, inner = shape[axis], math.prod(shape[axis + 1 :])
        # Up to the size of a doubled image, which the caches hold less of.
        for factor in (2, 4):
            indices = integers([i // factor for i in range(length * factor)])
            gather = ("Gather", ["x", indices], {"axis": axis})
            yield Sample("gather", shape, [gather], (size * factor, size * factor / inner, 0))
        for end, step in ((length // 2, 1), (length, 2)):
            operands = ["x", *map(integers, ([0], [end], [axis], [step]))]
            runs = size / 2 / inner / (end if step == 1 else 1)
            yield Sample("slice", shape, [("Slice", operands, {})], (size / 2, runs, 0))
        concat = ("Concat", ["x", "x"], {"axis": axis})
        yield Sample("concat", shape, [concat], (2 * size, 2 * size / inner / length, 0))
    pads = integers([0, 0, 1, 1] * 2)
    yield Sample("pad", shape, [("Pad", ["x", pads], {"mode": "edge"})], (size, size / shape[3], 0))
    for kind, perm in (
        ("swapLastTwo", [0, 1, 3, 2]),
        ("moveAxis", [3, 0, 1, 2]),
        ("moveAxis", [1, 2, 3, 0]),
        ("transpose", [0, 3, 2, 1]),
    ):
        # The way back starts with the last axis first. A batch of 1 there would move nothing.
        start = (shape[3], *shape[:3]) if perm == [1, 2, 3, 0] else shape
        runs = size / start[perm[3]]
        yield Sample(kind, start, [("Transpose", ["x"], {"perm": perm})], (size, runs, 0))
    if shape[1] % 4 == 0:
        spread = ("DepthToSpace", ["x"], {"blocksize": 2})
        yield Sample("depthToSpace", shape, [spread], (size, 0, 0))


def arithmetic(shape: Shape) -> Iterator[Sample]:
    size, (_, channels, height, width) = math.prod(shape), shape
    for along in ((height, 1), (width,)):
        # As in a weighted Gather, which a backend may fuse.
        nodes: list[Node] = [
            ("Mul", ["x", weights(*along)], {}),
            ("Mul", ["x", weights(*along) + 1], {}),
            ("Add", [-2, -1], {}),
        ]
        yield Sample("elementwise", shape, nodes, (3 * size, 2 * size / width, 0))
    for outputs in (16, 128):
        count = channels * height * outputs
        product = ("MatMul", ["x", weights(width, outputs)], dict[str, Any]())
        yield Sample("matMul", shape, [product], (count, channels, count * width))
        count = channels * outputs * width
        product = ("MatMul", [weights(outputs, height), "x"], {})
        lanes = math.ceil(width / 16) * 16 / width
        yield Sample("matMulFromLeft", shape, [product], (count, channels, count * height * lanes))
    blocks = height * width * math.ceil(channels / 8)
    for taps in (2, 4, 8) if width >= 8 else ():
        operands = ["x", weights(channels, 1, taps, taps)]
        window = {"group": channels, "strides": [2, 2], "kernel_shape": [taps] * 2}
        window["pads"] = [taps // 2 - 1] * 4
        yield Sample(
            "conv", shape, [("Conv", operands, window)], (size / 4, blocks / 4, size / 4 * taps**2)
        )
        enlarge = ("ConvTranspose", operands, window)
        yield Sample("convTranspose", shape, [enlarge], (size * 4, blocks * 4, size * taps**2))


def resizes(shape: Shape) -> Iterator[Sample]:
    for kind, scale, attributes in (
        ("doubling", 2, {"mode": "nearest", **FLOOR}),
        ("nearest", 1.5, {"mode": "nearest", **FLOOR}),
        ("linear", 2, {"mode": "linear"}),
        ("linear", 0.75, {"mode": "linear"}),
        ("cubic", 1.5, {"mode": "cubic"}),
        ("antialias", 0.5, {"mode": "linear", "antialias": 1}),
        ("antialias", 0.125, {"mode": "linear", "antialias": 1}),
        ("antialias", 0.25, {"mode": "cubic", "antialias": 1}),
    ):
        spelled = {"coordinate_transformation_mode": "half_pixel"} | attributes
        node = ("Resize", ["x", "", np.array([1, 1, scale, scale], np.float32)], spelled)
        count = math.prod(shape) * scale**2
        reads = math.prod(shape) * (2 if attributes["mode"] == "cubic" else 1)
        units = (reads, count, 0) if kind == "antialias" else (count, count / shape[1], 0)
        yield Sample(kind, shape, [node], units)


def between_convolutions(shape: Shape) -> Iterator[Sample]:
    """There a backend keeps channels together, which suits its Resize and no plan of ours."""
    size, channels = math.prod(shape), shape[1]

    def convolution(source: object, stride: int) -> Node:
        window = {"kernel_shape": [1, 1], "strides": [stride] * 2}
        return ("Conv", [source, weights(channels, channels, 1, 1)], window)

    def around(kind: str, node: Node, stride: int, count: int) -> Sample:
        relu: Node = ("Relu", [-1], {})
        ends = Sample("", shape, [convolution("x", 1), relu, convolution(-1, 1)], (0, 0, 0))
        nodes = [convolution("x", 1), relu, node, convolution(-1, stride)]
        return Sample(kind, shape, nodes, (count, count / channels, 0), ends)

    backwards = integers(range(shape[2]))[::-1]
    yield around("changeLayout", ("Gather", [-1, backwards], {"axis": 2}), 1, 2 * size)
    for mode in ("nearest", "linear", "cubic"):
        half = {"coordinate_transformation_mode": "half_pixel"}
        spelled = {"mode": mode} | (FLOOR if mode == "nearest" else half)
        node = ("Resize", [-1, "", np.array([1, 1, 2, 2], np.float32)], spelled)
        yield around(f"{mode}BeforeConv", node, 2, 4 * size)


def fit(units: NDArray[Any], seconds: NDArray[Any]) -> NDArray[Any]:
    """The rates, none below 0, that are off by the least factor. Least squares would let one sample
    that a backend optimizes away decide them."""

    def candidates(unit: NDArray[Any]) -> NDArray[Any]:
        if not unit.any():
            return np.zeros(1)
        most = np.max(seconds[unit > 0] / unit[unit > 0])
        return np.append(0, np.geomspace(most / 1000, most, 120))

    grid = np.stack(np.meshgrid(*map(candidates, units.T)), axis=-1).reshape(-1, 3)[1:]
    errors = np.abs(np.log(grid @ units.T / seconds)) ** 1.5
    return np.asarray(grid[errors.sum(axis=1).argmin()])


def seconds_of(worker: Worker, sample: Sample) -> float:
    path = worker.folder / f"{len(list(worker.folder.iterdir()))}.onnx"
    onnx.save(sample.model(worker.backend), path)
    timer = worker.timer(path, {"x": weights(*sample.shape)})
    seconds: float = min(timer() for _ in range(5))
    return seconds - seconds_of(worker, sample.without) if sample.without else seconds


def overhead_of(worker: Worker) -> tuple[float, float]:
    """Of a run, and of one node in it."""

    def chain(count: int) -> float:
        nodes: list[Node] = [
            ("MatMul", [-1 if index else "x", weights(4, 4) / (2 + index)], {})
            for index in range(count)
        ]
        return seconds_of(worker, Sample("step", (1, 2, 4, 4), nodes, (0, 0, 0)))

    one = chain(1)
    return one, max(chain(41) - one, 0) / 40


def rates_of(environment: str, adapter: str) -> Iterator[str]:
    samples = [each for shape in [*SHAPES, NARROW] for each in (*moves(shape), *arithmetic(shape))]
    samples += [each for shape in SHAPES for each in resizes(shape)]
    samples += [each for shape in SHAPES if shape[1] <= 64 for each in between_convolutions(shape)]
    with Worker(environment, adapter) as worker:
        run, step = overhead_of(worker)
        yield f".step = {step * 1e9:.0f}"
        for kind in dict.fromkeys(sample.kind for sample in samples):
            timed = []
            for sample in (each for each in samples if each.kind == kind):
                try:
                    seconds = seconds_of(worker, sample) - (0 if sample.without else run)
                    timed.append((sample.units, max(seconds, sample.units[0] * LEAST_RATE)))
                except Refused:
                    continue
            worker.stop()
            # The target's file keeps a plan from using what the backend refuses.
            rates = fit(*map(np.array, zip(*timed, strict=True))) if timed else np.zeros(3)
            yield f".{kind} = {{{', '.join(f'{round(rate * 1e9, 4):.3g}' for rate in rates)}}}"


def run(_folder: Path) -> bool:
    for declaration, (file, environment, adapter) in BACKENDS.items():
        rates = ",\n    ".join(rates_of(environment, adapter))
        print(f"// lib/target/backends/{file}.cpp\n{declaration}{{{rates}}};\n", flush=True)
    return True
