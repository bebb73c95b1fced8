"""A small model that is computed while it is built, so that its correct outputs are known.

Each Resize is computed by the oracle, and every other node alone by ONNX Runtime.
"""

import dataclasses

import numpy as np
from onnx import helper, numpy_helper

from tests.support import nodes, oracle, runtime


class Network:
    def __init__(self, opset, seed, quantized_type=None):
        self.opset = opset
        self.random = np.random.default_rng(seed)
        # With a type, each float tensor passes through a Q and a DQ, as a quantizer leaves it.
        self.quantized_type = quantized_type
        self.values = {}
        self.grids = {}
        # The declared shape of each input, and of each Resize's output.
        self.inputs = {}
        self.resized = {}
        self.constants = []
        self.nodes = []
        self.outputs = []
        # A float32 scale or roi can mean another side of a tie once the shape is static.
        self.pinning_moves_ties = False

    def named(self, value):
        name = f"t{len(self.values)}"
        self.values[name] = np.asarray(value)
        return name

    def shape(self, name):
        return list(self.values[name].shape)

    def input(self, shape, dynamic=()):
        name = self.named(self.random.random(shape, np.float32))
        self.inputs[name] = self.declared(name, dynamic)
        return self.quantize(name)

    def declared(self, name, dynamic):
        shape = self.shape(name)
        return [f"d{axis}_{n}" if axis in dynamic else n for axis, n in enumerate(shape)]

    def constant(self, value):
        self.constants.append(self.named(value))
        return self.constants[-1]

    def weights(self, value):
        if not self.quantized_type:
            return self.constant(np.float32(value))
        step = np.float32(np.abs(value).max() / 127)
        stored = self.constant(np.uint8(np.rint(value / step) + 128))
        grid = self.constant(step), self.constant(np.uint8(128))
        return self.compute("DequantizeLinear", stored, *grid)

    def quantize(self, name, like=None):
        if not self.quantized_type:
            return name
        grid = self.grids.get(like)
        if grid is None:
            low, high = min(self.values[name].min(), 0), max(self.values[name].max(), 1e-3)
            step = np.float32((high - low) / np.iinfo(self.quantized_type).max)
            grid = self.constant(step), self.constant(self.quantized_type(round(-low / step)))
        domain = "com.microsoft" if self.quantized_type is np.uint16 else ""
        stored = self.compute("QuantizeLinear", name, *grid, domain=domain)
        result = self.compute("DequantizeLinear", stored, *grid, domain=domain)
        self.grids[result] = grid
        return result

    def compute(self, operator, *inputs, **attributes):
        node = helper.make_node(operator, inputs, ["result"], **attributes)
        given = {name: self.values[name] for name in inputs}
        graph = helper.make_graph(
            [node], "node", list(map(self.described, given)), [helper.ValueInfoProto(name="result")]
        )
        node.output[0] = self.named(runtime.run(self.model_of(graph), given, optimize=False)[0])
        self.nodes.append(node)
        return node.output[0]

    def add(self, operator, *inputs, **attributes):
        only_moves = operator in ("Slice", "Transpose")
        return self.quantize(
            self.compute(operator, *inputs, **attributes), inputs[0] if only_moves else None
        )

    def resize(self, source, node):
        graph = nodes.model_of(node).graph
        names = {
            each.name: self.constant(numpy_helper.to_array(each)) for each in graph.initializer
        }
        (written,) = graph.node
        written.ClearField("name")
        written.input[:] = [source, *(names.get(name, "") for name in written.input[1:])]
        written.output[0] = self.named(np.float32(oracle.resize(node, self.values[source])))
        self.nodes.append(written)
        if node.dynamic:
            pinned = oracle.resize(dataclasses.replace(node, dynamic=()), self.values[source])
            self.pinning_moves_ties |= not nodes.agrees(
                pinned, self.values[written.output[0]], 1e-3
            )
        is_open = node.dynamic if node.sizes is None else ()
        self.resized[written.output[0]] = self.declared(written.output[0], is_open)
        # A crop's fill and a cubic's overshoot need a range of their own.
        keeps_range = node.mode != "cubic" and node.roi is None
        return self.quantize(written.output[0], source if keeps_range else None)

    def described(self, name, shape=None):
        element = helper.np_dtype_to_tensor_dtype(self.values[name].dtype)
        return helper.make_tensor_value_info(name, element, shape or self.shape(name))

    def model_of(self, graph):
        opsets = [helper.make_opsetid("", self.opset)]
        opsets += [helper.make_opsetid("com.microsoft", 1)] * (self.quantized_type is np.uint16)
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def part(self, kept, inputs, outputs):
        """A model of these nodes, its inputs, and its correct outputs."""
        is_dynamic = any(isinstance(n, str) for shape in inputs.values() for n in shape)
        read = {name for node in kept for name in node.input}
        graph = helper.make_graph(
            kept,
            "network",
            [self.described(name, shape) for name, shape in inputs.items()],
            [self.described(name, [None] * len(self.shape(name)) * is_dynamic) for name in outputs],
            [numpy_helper.from_array(self.values[n], n) for n in self.constants if n in read],
        )
        given = {name: self.values[name] for name in inputs}
        return self.model_of(graph), given, [self.values[name] for name in outputs]

    def whole(self):
        return self.part(self.nodes, self.inputs, self.outputs)

    def without_resize(self):
        """What each Resize reads is an output here, and what it writes is an input. Returns None if
        no node is left."""
        resizes = [node for node in self.nodes if node.op_type in ("Resize", "Upsample")]
        kept = [node for node in self.nodes if node not in resizes]
        read = {name for node in kept for name in node.input}
        made = {name for node in kept for name in node.output}
        inputs = self.inputs | {node.output[0]: self.resized[node.output[0]] for node in resizes}
        outputs = [*self.outputs, *(node.input[0] for node in resizes)]
        inputs = {name: shape for name, shape in inputs.items() if name in read}
        outputs = [name for name in dict.fromkeys(outputs) if name in made]
        return self.part(kept, inputs, outputs) if kept else None
