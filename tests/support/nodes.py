"""Seeded random legal Resize nodes, and models that hold one."""

import math
import random
from dataclasses import dataclass
from itertools import islice

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save
from onnx.reference import ReferenceEvaluator

from tests.support import oracle
from tests.support.oracle import Node
from tests.support.worker import Refused, Worker

SCALES = [2, 2, 2, 3, 4, 0.5, 0.5, 0.25, 1.5, 1.7, 0.6, 0.7, 1.25, 2.5, 1 / 3, 1.1]
WHOLE_FACTORS = [2, 2, 3, 4, 0.5]
ROUNDINGS = ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]


def draw_attributes(generator, opset):
    if opset < 11:
        return {"mode": generator.choice(["nearest", "linear"])}
    mode = generator.choice(["nearest", "nearest", "linear", "linear", "cubic"])
    kinds = ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"] * 2
    kinds += ["tf_crop_and_resize"] + ["half_pixel_symmetric"] * (opset >= 19)
    kinds += ["tf_half_pixel_for_nn"] * (opset < 13 and mode == "nearest")
    attributes = {"mode": mode, "coordinate_transformation_mode": generator.choice(kinds)}
    if mode == "nearest":
        attributes["nearest_mode"] = generator.choice(ROUNDINGS)
    elif opset >= 18 and generator.random() < 0.3:
        attributes["antialias"] = 1
    if mode == "cubic" and generator.random() < 0.4:
        attributes["cubic_coeff_a"] = -0.5
    if (mode == "cubic" or "antialias" in attributes) and generator.random() < 0.3:
        attributes["exclude_outside"] = 1
    return attributes


def small_shape(generator, rank):
    """The image's dimensions, whether the channels come last, the batch and the channels."""
    image = [
        1 if generator.random() < 0.07 else generator.randint(2, 12 if rank == 5 else 21)
        for _ in range(rank - 2)
    ]
    channels_last = rank == 4 and generator.random() < 0.1
    return image, channels_last, generator.choice([1, 1, 2]), generator.randint(1, 4)


def draw_node(generator, factors=SCALES, draw_shape=small_shape):
    opset = generator.choice([9, 10, 11, 11, 12, 13, 13, 13, 17, 18, 18, 18, 19, 19, 19, 19])
    rank = generator.choice([3, 4, 4, 4, 4, 5])
    image, channels_last, batch, channels = draw_shape(generator, rank)
    shape = [batch, *image, channels] if channels_last else [batch, channels, *image]
    axes = [1, 2] if channels_last else list(range(2, rank))
    node = Node(shape, opset, attributes=draw_attributes(generator, opset))

    factors = [factor for factor in factors if factor >= 1 or opset >= 10]
    shared = generator.choice(factors) if generator.random() < 0.6 else None
    scales = {axis: shared or generator.choice(factors) for axis in axes}
    scales = {axis: scale if shape[axis] * scale >= 1.01 else 1 for axis, scale in scales.items()}
    if opset >= 18 and generator.random() < 0.3:
        generator.shuffle(axes)
        node.attributes["axes"] = [axis - rank * (generator.random() < 0.15) for axis in axes]
    if opset >= 11 and factors != WHOLE_FACTORS and generator.random() < 0.45:
        node.sizes = [
            generator.randint(1, 2 * shape[axis] + 3) if axis in axes else shape[axis]
            for axis in node.axes
        ]
        if "axes" in node.attributes and generator.random() < 0.4:
            node.attributes["keep_aspect_ratio_policy"] = generator.choice(
                ["not_larger", "not_smaller"]
            )
    else:
        node.scales = [scales.get(axis, 1) for axis in node.axes]
    if node.coordinates == "tf_crop_and_resize":
        starts = [
            generator.choice([0, 0.125, 0.3, -0.25]) if axis in axes else 0 for axis in node.axes
        ]
        node.roi = starts + [
            generator.choice([1, 0.75, 0.9, 1.25]) if axis in axes else 1 for axis in node.axes
        ]
        node.attributes["extrapolation_value"] = generator.choice([0.0, 0.5])
    return node


@dataclass(frozen=True)
class Quantization:
    """Q/DQ pairs around the node, for data from -0.25 to 1.25."""

    dtype: type

    @property
    def step(self):
        return float(np.float32(1.5 / (np.iinfo(self.dtype).max - np.iinfo(self.dtype).min)))

    @property
    def zero_point(self):
        return np.iinfo(self.dtype).min + round(0.25 / self.step)

    def round(self, data):
        limits = np.iinfo(self.dtype)
        steps = np.clip(np.rint(data / self.step) + self.zero_point, limits.min, limits.max)
        return (steps - self.zero_point) * self.step


def model_of(node, dtype=np.float32, dynamic=(), quantization=None):
    """The node alone, from input x to output y. `dynamic` lists the axes to leave open."""
    tensors = {}
    if node.scales is not None:
        tensors["scales"] = np.float32(node.scales)
    else:
        tensors["sizes"] = np.int64(node.sizes)
    if node.roi is not None:
        tensors["roi"] = np.float32(node.roi)
    if 11 <= node.opset < 13:
        tensors = {"roi": np.float32([]), "scales": np.float32([])} | tensors
    slots = (
        ["scales"] if node.opset < 11 else ["roi", "scales", "sizes"][: 2 + ("sizes" in tensors)]
    )
    ends = ("x", "y") if quantization is None else ("xd", "yf")
    inputs = [ends[0]] + [slot if slot in tensors else "" for slot in slots]
    operator = "Resize" if node.opset >= 10 else "Upsample"
    nodes = [helper.make_node(operator, inputs, [ends[1]], "resize", **node.attributes)]
    opsets = [helper.make_opsetid("", node.opset)]

    if quantization is not None:
        tensors |= {
            "step": np.float32(quantization.step),
            "zero": quantization.dtype(quantization.zero_point),
        }
        domain = "com.microsoft" if np.dtype(quantization.dtype).itemsize == 2 else ""
        opsets += [helper.make_opsetid(domain, 1)] if domain else []

        def pair(source, result):
            return [
                helper.make_node(
                    "QuantizeLinear", [source, "step", "zero"], [source + "q"], domain=domain
                ),
                helper.make_node(
                    "DequantizeLinear", [source + "q", "step", "zero"], [result], domain=domain
                ),
            ]

        nodes = pair("x", "xd") + nodes + pair("yf", "y")

    element = (
        helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        if quantization is None
        else TensorProto.FLOAT
    )
    shape = [f"d{axis}" if axis in dynamic else length for axis, length in enumerate(node.shape)]
    graph = helper.make_graph(
        nodes,
        "one_resize",
        [helper.make_tensor_value_info("x", element, shape)],
        [helper.make_tensor_value_info("y", element, [None] * len(shape))],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in tensors.items()],
    )
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def between_convolutions(model, node):
    """Doubles the data before the node and halves it after, so that a backend lays it out as it
    would in a real network."""
    _, lengths = oracle.scales_and_lengths(node)
    channels = dict(zip(node.axes, lengths, strict=True)).get(1, node.shape[1])
    kernel = [1] * (len(node.shape) - 2)

    def convolution(source, result, count, gain):
        weights = np.eye(count, dtype=np.float32).reshape(count, count, *kernel) * gain
        model.graph.initializer.append(numpy_helper.from_array(weights, result + "_weights"))
        return helper.make_node(
            "Conv",
            [source, result + "_weights"],
            [result],
            kernel_shape=kernel,
            strides=kernel,
            dilations=kernel,
            group=1,
            pads=[0] * 2 * len(kernel),
        )

    (resize,) = model.graph.node
    resize.input[0], resize.output[0] = "doubled", "resized"
    model.graph.node.insert(0, convolution("x", "doubled", node.shape[1], 2))
    model.graph.node.append(convolution("resized", "y", channels, 0.5))
    return model


def data_for(node, seed=0):
    return np.random.default_rng(seed).random(node.shape, np.float32)


def agrees(actual, expected, tolerance=1e-4):
    return (
        actual is not None
        and actual.shape == expected.shape
        and bool(np.all(np.abs(actual - expected) <= tolerance))
    )


def reference_output(node, data):
    try:
        return ReferenceEvaluator(model_of(node)).run(None, {"x": data})[0]
    except Exception:
        return None


def runtime_output(worker, node, data):
    save(model_of(node), worker.folder / "node.onnx")
    try:
        return worker.run(worker.folder / "node.onnx", {"x": data})[0]
    except Refused:
        return None


def random_nodes(seed, factors=SCALES):
    generator = random.Random(seed)
    while True:
        node = draw_node(generator, factors)
        if 0 < math.prod(oracle.scales_and_lengths(node)[1]) < 20_000:
            yield node


def confirmed_nodes(seed, count, factors=SCALES, oldest_opset=9):
    """Nodes on which onnx's reference evaluator or ONNX Runtime confirms our oracle."""

    def is_confirmed(node):
        if node.opset < oldest_opset:
            return False
        data = data_for(node)
        expected = oracle.resize(node, data)
        return agrees(reference_output(node, data), expected) or agrees(
            runtime_output(worker, node, data), expected
        )

    with Worker("test", "ort") as worker:
        return list(islice(filter(is_confirmed, random_nodes(seed, factors)), count))
