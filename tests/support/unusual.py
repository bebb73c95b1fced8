"""Random nodes on data that the plain draw lacks: other types, constants, a resized batch, ties,
and the newest opsets."""

import dataclasses
import itertools
import random
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from tests.support import nodes, oracle
from tests.support.oracle import Node

KINDS = ("uint8", "int32", "float16", "constant", "batch", "tie", "opset")


@dataclass
class Unusual:
    node: Node
    kind: str

    @property
    def dtype(self):
        return np.dtype(self.kind if self.kind in KINDS[:3] else "float32")

    @property
    def blends_integers(self):
        return self.dtype.kind != "f" and self.node.mode != "nearest"

    def data(self):
        return (nodes.data_for(self.node) * (255 if self.dtype.kind != "f" else 1)).astype(
            self.dtype
        )

    def expected(self):
        return oracle.resize(self.node, self.data())

    def inputs(self):
        return {
            "x": np.zeros(self.expected().shape, np.float32)
            if self.kind == "constant"
            else self.data()
        }

    def model(self):
        model = nodes.model_of(self.node, self.dtype)
        if self.kind == "constant":
            # As a position embedding is resized, and added to the features.
            graph = model.graph
            graph.initializer.append(numpy_helper.from_array(self.data(), "stored"))
            graph.node[0].input[0], graph.node[0].output[0] = "stored", "resized"
            graph.node.append(helper.make_node("Add", ["x", "resized"], ["y"]))
            shape = self.expected().shape
            graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, shape))
        return model

    def error_of(self, actual):
        """How far the output is off, beyond the rounding of its type."""
        expected = self.expected()
        if actual.shape != expected.shape:
            return np.inf
        if self.dtype.kind != "f":
            limits = np.iinfo(self.dtype)
            # A blend must be rounded, not cut off. Antialias rounds after each axis.
            slack = 1.01 if self.node.attributes.get("antialias") else 0.6
            return np.abs(actual - expected.clip(limits.min, limits.max)).max() - slack
        rounds = self.kind == "float16" and self.node.mode != "nearest"
        return np.abs(actual - expected).max() - 4e-3 * rounds


def with_resized_batch(node, generator):
    shape = [generator.randint(2, 4), *node.shape[1:]]
    if node.scales is not None:
        return dataclasses.replace(node, shape=shape, scales=[2, *node.scales[1:]])
    return dataclasses.replace(node, shape=shape, sizes=[generator.randint(5, 7), *node.sizes[1:]])


def with_ties(generator):
    """Lengths with a common factor put many outputs exactly on an input, or half way."""
    coordinates = generator.choice(["align_corners", "half_pixel", "asymmetric"])
    attributes = {
        "mode": "nearest",
        "coordinate_transformation_mode": coordinates,
        "nearest_mode": generator.choice(nodes.ROUNDINGS),
    }
    ends = int(coordinates == "align_corners")
    factors = [generator.randint(1, 7) for _ in range(2)]
    inputs = [factor * generator.choice([1, 2, 3, 7]) + ends for factor in factors]
    sizes = [factor * generator.choice([2, 6, 10, 14, 22]) + ends for factor in factors]
    return Node(
        [1, 2, *inputs], generator.choice([11, 13, 19]), sizes=[1, 2, *sizes], attributes=attributes
    )


def unusual_nodes(seed, count, newest_opset=23):
    generator, plain = random.Random(seed), iter(nodes.confirmed_nodes(seed, 3 * count))

    def draw(kind):
        if kind == "tie":
            return with_ties(generator)
        if kind == "batch":
            return with_resized_batch(
                next(node for node in plain if "axes" not in node.attributes), generator
            )
        if kind == "constant":
            return next(node for node in plain if len(node.shape) <= 4)
        if kind == "opset":
            node = next(node for node in plain if node.opset >= 13)
            return dataclasses.replace(
                node, opset=min(generator.choice([21, 22, 23]), newest_opset)
            )
        return next(plain)

    return [Unusual(draw(kind), kind) for kind in itertools.islice(itertools.cycle(KINDS), count)]
