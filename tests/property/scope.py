"""A graph, subgraph or function body while it is drawn, and what is known of its tensors."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np
from onnx import helper, numpy_helper


@dataclass(frozen=True)
class Trace:
    """What lies upstream of a tensor, which decides how closely it must be kept."""

    resizes: frozenset[str] = frozenset()
    blended: bool = False
    # How far narrow types may move it. Without a blend they round alike before and after.
    rounding: float = 0

    def then(self, other):
        return Trace(
            self.resizes | other.resizes,
            self.blended or other.blended,
            self.rounding + other.rounding,
        )

    def beside(self, other):
        return replace(self.then(other), rounding=max(self.rounding, other.rounding))


@dataclass(frozen=True)
class Tensor:
    name: str
    # Exact on the `static` axes. Elsewhere an estimate, which keeps the tensors small.
    lengths: tuple[int, ...]
    static: frozenset[int]
    image_axes: tuple[int, ...]
    trace: Trace = Trace()

    @property
    def layout(self):
        """Equal for tensors that differ only in the size of their image."""
        others = [axis for axis in range(len(self.lengths)) if axis not in self.image_axes]
        return self.image_axes, [self.lengths[a] if a in self.static else None for a in others]

    def named(self, name, trace=None):
        return replace(self, name=name, trace=self.trace.then(trace or Trace()))

    def with_lengths(self, lengths):
        """`lengths` is by axis."""
        return replace(self, lengths=tuple(lengths.get(a, n) for a, n in enumerate(self.lengths)))

    def with_dynamic_image(self):
        return replace(self, static=self.static - set(self.image_axes))


def bodies_of(model):
    """The main graph, the functions, and every subgraph of either."""
    bodies = [model.graph, *model.functions]
    for body in bodies:
        yield body
        bodies += [each.g for node in body.node for each in node.attribute if each.HasField("g")]


class TooLarge(Exception):
    pass


@dataclass
class Draft:
    """What all scopes of a model share. Its data has one type and one rank throughout."""

    random: Random
    opset: int
    dtype: type
    rank: int
    quantized: bool
    functions: list = field(default_factory=list)
    # The inputs besides the data, each with a function that draws a value for it.
    parameters: dict = field(default_factory=dict)
    counts: Counter = field(default_factory=Counter)
    # The kind of fault that the model is still to get, and then the place that has it.
    wanted_fault: object = None
    site: object = None
    # Whether sizes take the length of axis 0 from the input, even where it is static.
    avoids_batch: bool = False
    # Whether constant sizes give axis 0 a length, so that the model takes no other batch.
    fixes_batch: bool = False

    def chance(self, share):
        return self.random.random() < share

    def name(self, stem):
        self.counts[stem] += 1
        return f"{stem}{self.counts[stem]}"

    def info(self, name, shape=None):
        element = helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))
        return helper.make_tensor_value_info(name, element, shape or [None] * self.rank)

    def parameter(self, stem, draw):
        name = self.name(stem)
        self.parameters[name] = draw
        return name


@dataclass(frozen=True)
class Reference:
    """An attribute that the caller of the enclosing function gives."""

    name: str
    type: int


class Scope:
    def __init__(self, draft, depth=0, references=None):
        self.draft = draft
        self.depth = depth
        # Inside a function: its attributes, each with a function that draws a value for it.
        self.references = references
        self.nodes = []
        self.initializers = []
        self.tensors = []
        self.observed = []
        # Whether its scales are computed, so that onnx's inference cannot tell any length.
        self.hides_lengths = False

    @property
    def in_function(self):
        return self.references is not None

    def subgraph(self):
        return Scope(self.draft, self.depth + 1, self.references)

    def beside(self):
        """An empty scope for nodes that will be moved into this one."""
        return Scope(self.draft, self.depth, self.references)

    def add(self, operator, inputs, outputs, name=None, domain=None, **attributes):
        node = helper.make_node(operator, inputs, outputs, name, domain=domain)
        for key, value in attributes.items():
            if isinstance(value, Reference):
                node.attribute.add(name=key, ref_attr_name=value.name, type=value.type)
            else:
                node.attribute.append(helper.make_attribute(key, value))
        self.nodes.append(node)

    def op(self, operator, *inputs, **attributes):
        output = self.draft.name("t")
        self.add(operator, inputs, [output], **attributes)
        return output

    def constant(self, values):
        if self.in_function or self.draft.chance(0.3):
            return self.op("Constant", value=numpy_helper.from_array(np.asarray(values)))
        name = self.draft.name("c")
        self.initializers.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def integers(self, *values):
        return self.constant(np.int64(values))

    def op_with_list(self, operator, source, key, values, input_since, **attributes):
        """For operators whose list was an attribute, and became an input."""
        if self.draft.opset >= input_since:
            return self.op(operator, source, self.integers(*values), **attributes)
        return self.op(operator, source, **{key: values}, **attributes)

    def attribute(self, draw):
        """A drawn value or, inside a function, at times a reference that each call fills."""
        if not self.in_function or self.draft.chance(0.65):
            return draw()
        name = self.draft.name("attribute")
        self.references[name] = draw
        return Reference(name, helper.make_attribute(name, draw()).type)

    def keep(self, tensor):
        if math.prod(tensor.lengths) > 30_000:
            raise TooLarge
        self.tensors.append(tensor)
        return tensor

    def observe(self, tensor):
        # A few stay hidden, as some rewrites apply only to a tensor with one reader.
        if self.draft.chance(0.9):
            self.observed.append(tensor)

    def results(self, last):
        return [last, *(tensor for tensor in self.observed if tensor.name != last.name)]
