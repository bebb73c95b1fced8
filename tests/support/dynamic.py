"""Random nodes whose lengths only the run decides, in each way that exporters write them."""

import dataclasses
import random
from dataclasses import dataclass

import numpy as np
from onnx import helper, numpy_helper

from tests.support import nodes, oracle
from tests.support.oracle import Node

BY_SCALES = ["scales", "scales", "scales", "scales input"]
BY_SIZES = ["fixed", "like", "like", "skip", "computed", "sizes input"]
RUNS = 3


@dataclass
class Dynamic:
    """`node` with its batch and `axes` left open, and its scales or sizes made as `kind` says."""

    node: Node
    kind: str
    axes: list[int]
    roi_is_input: bool = False

    @property
    def has_only_shapes_and_constants(self):
        return "input" not in self.kind and not self.roi_is_input

    def data_shape(self, run):
        """The second run has a batch of 2. Later ones are longer, odd, and not square."""
        shape = list(self.node.shape)
        shape[0] = 1 + run % 2
        for axis in self.axes:
            if run:
                shape[axis] = (shape[axis] * run + 2 * axis) | 1
            if self.kind == "skip":
                shape[axis] += 3
        return shape

    def at(self, run, pinned=False):
        """The static node that this run computes."""
        node, outer = self.node, self.data_shape(run)
        shape = [
            (length + 1) // 2 if self.kind == "skip" and axis in self.axes else length
            for axis, length in enumerate(outer)
        ]

        def size_of(axis, given):
            if axis not in self.axes:
                return shape[axis]
            computed = shape[axis] * 3 // 2 + 1
            sizes = {"fixed": given, "skip": outer[axis], "computed": computed}
            return sizes.get(self.kind, given + run * (axis + run))

        def plain(values, parts):
            # Where a float that the run decides lands on a tie, there is no one right answer.
            has_ties = node.mode == "nearest" or node.roi
            return [round(value * parts) / parts if has_ties else value for value in values]

        changes = {"shape": shape, "dynamic": () if pinned else (0, *self.axes)}
        if node.sizes:
            changes["sizes"] = list(map(size_of, node.axes, node.sizes))
        if self.kind == "scales input":
            more = [run / 4 * (axis in self.axes) for axis in node.axes]
            scales = [scale + extra for scale, extra in zip(node.scales, more, strict=True)]
            changes["scales"] = plain([scale + (scale < 1) / 16 for scale in scales], 16)
        if self.roi_is_input:
            changes["roi"] = plain(node.roi, 8)
        return dataclasses.replace(node, **changes)

    def inputs(self, run):
        node = self.at(run)
        inputs = {"x": np.random.default_rng(run).random(self.data_shape(run), np.float32)}
        if self.kind == "like":
            shape = dict(enumerate(node.shape)) | dict(zip(node.axes, node.sizes, strict=True))
            inputs["like"] = np.zeros(list(shape.values()), np.float32)
        if self.kind == "sizes input":
            inputs["sizes"] = np.int64(node.sizes)
        if self.kind == "scales input":
            inputs["scales"] = np.float32(node.scales)
        if self.roi_is_input:
            inputs["roi"] = np.float32(node.roi)
        return inputs

    def expected(self, run, data, pinned=False):
        if self.kind == "skip":
            data = data[..., ::2, ::2]
        return oracle.resize(self.at(run, pinned), data)

    def pins(self, run):
        """The options that make this run's shapes and values the model's."""
        words = []
        for name, value in self.inputs(run).items():
            is_data = name in ("x", "like")
            numbers = ",".join(map(str, value.shape if is_data else value.tolist()))
            words += ["--input-shape" if is_data else "--input-value", f"{name}:{numbers}"]
        return words

    def model(self, dtype=np.float32, quantization=None):
        outer = dataclasses.replace(self.at(0), shape=self.data_shape(0))
        model = nodes.model_of(outer, dtype, [0, *self.axes], quantization)
        graph = model.graph
        given = {name: value for name, value in self.inputs(0).items() if name != "x"}
        chain = self.chain(graph) if self.node.sizes and "input" not in self.kind else []
        for tensor in list(graph.initializer):
            if tensor.name in given or (tensor.name == "sizes" and chain):
                graph.initializer.remove(tensor)
        for name, value in given.items():
            shape = [
                f"e{axis}" if name == "like" and axis in (0, *self.axes) else length
                for axis, length in enumerate(value.shape)
            ]
            element = helper.np_dtype_to_tensor_dtype(value.dtype)
            graph.input.append(helper.make_tensor_value_info(name, element, shape))
        if self.kind == "skip":
            graph.node[0].input[0] = "pooled"
        for node in reversed(chain):
            graph.node.insert(0, node)
        return model

    def chain(self, graph):
        """The nodes that compute `sizes`."""
        chain = []

        def constant(*values):
            name = f"c{len(graph.initializer)}"
            graph.initializer.append(numpy_helper.from_array(np.int64(values), name))
            return name

        def add(operator, *inputs, output=None, **attributes):
            output = output or f"t{len(chain)}"
            chain.append(helper.make_node(operator, inputs, [output], **attributes))
            return output

        own = other = add("Shape", "x")
        if self.kind == "like":
            other = add("Shape", "like")
        if self.kind == "skip":
            add("MaxPool", "x", output="pooled", kernel_shape=[1, 1], strides=[2, 2])
            own = add("Shape", "pooled")
        parts = []
        for axis, size in zip(self.node.axes, self.node.sizes, strict=True):
            if self.kind == "fixed" and axis in self.axes:
                parts.append(constant(size))
                continue
            source = other if axis in self.axes else own
            part = add("Slice", source, constant(axis), constant(axis + 1))
            if self.kind == "computed" and axis in self.axes:
                halved = add("Div", add("Mul", part, constant(3)), constant(2))
                part = add("Add", halved, constant(1))
            parts.append(part)
        add("Concat", *parts, output="sizes", axis=0)
        read = {name for node in chain for name in node.input}
        return [node for node in chain if node.op_type != "Shape" or node.output[0] in read]


def image_axes(node):
    if "axes" in node.attributes:
        return sorted(node.axes)
    scales, _ = oracle.scales_and_lengths(node)
    rank = len(node.shape)
    cropped = node.roi and (node.roi[1], node.roi[rank + 1]) != (0, 1)
    return [1, 2] if scales[1] != 1 or cropped else list(range(2, rank))


def made_dynamic(static_nodes, seed, only_scales=False, quantized=False):
    generator = random.Random(seed)
    for node in static_nodes:
        axes = image_axes(node)
        kind = generator.choice(BY_SIZES if node.sizes else BY_SCALES)
        # The pool is in floats, which an NPU holds less exactly than 16 bits.
        if kind == "skip" and (axes != [2, 3] or quantized):
            kind = "like"
        roi_is_input = node.roi is not None and generator.random() < 0.4
        yield (
            Dynamic(node, "scales", axes)
            if only_scales
            else Dynamic(node, kind, axes, roi_is_input)
        )
