"""Seeded random Resize nodes at real sizes, between the operators that real models have there."""

import dataclasses
import math
import random
from dataclasses import dataclass
from itertools import count

import numpy as np

from tests.support import nodes, oracle, runtime
from tests.support.dynamic import image_axes
from tests.support.isolated import isolated
from tests.support.network import Network
from tests.support.oracle import Node

LONG_AXES = [17, 33, 65, 129, 224, 513, 640, 1080, 1920]
SHORT_AXES = [4, 7, 8, 10, 16, 17, 20, 33, 40, 65, 129]
CHANNELS = [1, 3, 16, 16, 19, 24, 32, 64, 128, 256]
# Of a Resize's input and of its output, so that a backend in an emulator takes seconds.
MOST_ELEMENTS = 400_000
NEIGHBOURS = [None, "Conv", "Conv", "Conv", "Relu", "Add", "Concat", "Transpose", "Slice", "Resize"]


def sampling(mode, coordinates):
    rounding = {"nearest_mode": "floor"} if mode == "nearest" else {}
    return {"mode": mode, "coordinate_transformation_mode": coordinates, **rounding}


# What PyTorch, TensorFlow and Paddle export most often.
COMMON = [
    sampling("nearest", "asymmetric"),
    sampling("linear", "half_pixel"),
    sampling("linear", "pytorch_half_pixel"),
    sampling("linear", "align_corners"),
    sampling("linear", "asymmetric"),
    sampling("cubic", "half_pixel"),
]


@dataclass
class Case:
    description: str
    network: Network


def real_shape(generator, rank):
    image = [generator.choice(LONG_AXES), *generator.choices(SHORT_AXES, k=rank - 3)]
    generator.shuffle(image)
    channels_last = rank == 4 and generator.random() < 0.1
    return image, channels_last, generator.choice([1, 1, 2]), generator.choice(CHANNELS)


def common_node(generator, shape, opset, factors=(2, 2, 2, 4, 8, 0.5, 1.5)):
    node = Node(shape, opset, attributes=generator.choice(COMMON[: 6 if len(shape) == 4 else 5]))
    if opset < 11:
        node.attributes = {"mode": generator.choice(["nearest", "linear"])}
        factors = [factor for factor in factors if factor > 1]
    factor = generator.choice(factors)
    if opset >= 11 and generator.random() < 0.5:
        # A skip connection of an odd size is one short of the double.
        short = generator.random() < 0.3
        node.sizes = [*shape[:2], *(max(int(n * factor) - short, 1) for n in shape[2:])]
    else:
        node.scales = [1, 1, *(factor if n * factor >= 1 else 1 for n in shape[2:])]
    return node


def output_shape(node):
    lengths = dict(zip(node.axes, oracle.scales_and_lengths(node)[1], strict=True))
    return [lengths.get(axis, length) for axis, length in enumerate(node.shape)]


def draw_node(generator):
    """Half of the nodes are common ones, and half are any that are legal."""
    is_common = generator.random() < 0.5
    while True:
        node = nodes.draw_node(generator, draw_shape=real_shape)
        if is_common and image_axes(node)[0] == 2:
            node = common_node(generator, node.shape, max(node.opset, 11))
        counts = math.prod(node.shape), math.prod(output_shape(node))
        if min(counts) > 0 and max(counts) <= MOST_ELEMENTS:
            return node


class Builder:
    """Puts neighbours around one node. Those before it start at an input of the model."""

    def __init__(self, generator, network, is_dynamic):
        self.generator = generator
        self.network = network
        self.is_dynamic = is_dynamic

    def input(self, shape, axes):
        return self.network.input(shape, axes if self.is_dynamic else ())

    def convolve(self, source, channels, kernel=None):
        shape = self.network.shape(source)
        kernel = [kernel or self.generator.choice([1, 3])] * (len(shape) - 2)
        weights = self.network.random.normal(size=[channels, shape[1], *kernel])
        return self.network.add(
            "Conv",
            source,
            self.network.weights(weights / math.sqrt(weights[0].size)),
            kernel_shape=kernel,
            strides=[1] * len(kernel),
            dilations=[1] * len(kernel),
            group=1,
            pads=[kernel[0] // 2] * 2 * len(kernel),
        )

    def crop(self, source, axis, end):
        if self.network.opset < 10:
            return self.network.add("Slice", source, starts=[0], ends=[end], axes=[axis])
        bounds = (self.network.constant(np.int64([each])) for each in (0, end, axis))
        return self.network.add("Slice", source, *bounds)

    def activate(self, source):
        return self.network.add("Relu", source) if self.generator.random() < 0.5 else source

    def before(self, kind, shape, axes):
        """A tensor of this shape, whose `axes` are the image's."""
        network = self.network
        if kind == "Conv":
            source = self.input([shape[0], 3, *shape[2:]], [axis for axis in axes if axis > 1])
            return self.activate(self.convolve(source, shape[1]))
        if kind == "Transpose":
            # It brings the channels from the other end.
            order = list(range(1, len(shape)))
            order = [0, *(order[-1:] + order[:-1] if axes[0] == 2 else order[1:] + order[:1])]
            stored = [shape[order.index(axis)] for axis in range(len(shape))]
            source = self.input(stored, [order[axis] for axis in axes])
            return network.add("Transpose", source, perm=order)
        if kind == "Slice":
            axis = self.generator.choice(axes)
            longer = [length + 3 * (each == axis) for each, length in enumerate(shape)]
            return self.crop(self.input(longer, axes), axis, shape[axis])
        if kind == "Resize" and network.opset >= 11 and axes[0] == 2:
            smaller = [*shape[:2], *((length + 1) // 2 for length in shape[2:])]
            first = Node(smaller, network.opset, sizes=shape, attributes=COMMON[1])
            return network.resize(self.input(smaller, axes), first)
        if kind == "Concat" and shape[1] > 1 and 1 not in axes:
            halves = [[shape[0], n, *shape[2:]] for n in (shape[1] // 2, (shape[1] + 1) // 2)]
            return network.add("Concat", *(self.input(half, axes) for half in halves), axis=1)
        if kind == "Add":
            return network.add("Add", self.input(shape, axes), self.input(shape, axes))
        return network.add("Relu", self.input(shape, axes)) if kind else self.input(shape, axes)

    def after(self, kind, source):
        network = self.network
        shape = network.shape(source)
        if kind == "Conv":
            return self.activate(self.convolve(source, self.generator.choice([2, 4, 8])))
        if kind == "Transpose":
            return network.add("Transpose", source, perm=[0, *range(2, len(shape)), 1])
        if kind == "Slice":
            axis = self.generator.randrange(2, len(shape))
            source = self.crop(source, axis, (2 * shape[axis] + 2) // 3)
            # Segment Anything crops its masks between two Resize nodes.
            return self.after(self.generator.choice([None, "Resize"]), source)
        if kind == "Resize":
            node = common_node(self.generator, shape, network.opset, (0.5, 0.5, 1.5))
            node.dynamic = tuple(range(2, len(shape))) * self.is_dynamic
            return network.resize(source, node)
        if kind in ("Add", "Concat"):
            other = network.add("Relu", source) if self.is_dynamic else network.input(shape)
            return network.add(kind, source, other, **({"axis": 1} if kind == "Concat" else {}))
        return network.add("Relu", source) if kind else source


def draw_case(seed, quantized_type=None):
    generator = random.Random(seed)
    node = draw_node(generator)
    is_dynamic = generator.random() < 0.2
    axes = image_axes(node)
    # A quantizer needs opset 10, and per-tensor Q/DQ of the standard domain are unchanged since.
    node = dataclasses.replace(
        node, dynamic=tuple(axes) * is_dynamic, opset=max(node.opset, 10 if quantized_type else 9)
    )
    before, after = generator.choices(NEIGHBOURS, k=2)
    if axes[0] == 1:
        # A model whose channels come last has its convolutions behind a Transpose.
        before, after = (
            "Transpose" if kind in ("Conv", "Resize") else kind for kind in (before, after)
        )
    network = Network(node.opset, seed, quantized_type)
    builder = Builder(generator, network, is_dynamic)
    source = builder.before(before, node.shape, axes)
    network.outputs.append(builder.after(after, network.resize(source, node)))
    return Case(f"seed {seed}: {before}, {node}, {after}", network)


def is_undisputed(case):
    """False if a tie has no one correct answer, as where ONNX Runtime disagrees with the oracle."""
    if case.network.pinning_moves_ties:
        return False
    model, inputs, (expected,) = case.network.whole()
    actual = isolated(lambda: runtime.run(model, inputs, optimize=False), None)
    share = 0.03 if case.network.quantized_type else 1e-3
    return np.abs(expected).max() > 0 and (
        actual is None or nodes.agrees(actual[0], expected, share * np.abs(expected).max())
    )


def cases(seed, quantized_type=None):
    return filter(is_undisputed, (draw_case(each, quantized_type) for each in count(seed)))


def widths_case(attributes, factor, widths, quantized_type=None):
    """One model with the same node at each of these widths."""
    network = Network(13, 0, quantized_type)
    for width in widths:
        scales = [1, 1, factor, factor if width * factor >= 1 else 1]
        node = Node([1, 3, 4, width], 13, scales, attributes=attributes)
        network.outputs.append(network.resize(network.input(node.shape), node))
    return Case(f"{attributes} by {factor} at the widths {list(widths)}", network)
