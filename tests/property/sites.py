"""The place of a faulty node in a graph, which is written twice: with the fault, and without."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from onnx import ModelProto, TensorProto, helper

from tests.property.resizes import ROUNDING_OF, draw_axes, draw_idle_attributes, draw_kernel
from tests.property.scope import Trace, bodies_of

QUARTERS = [2, 2, 2, 3, 4, 0.5, 0.25, 1.5, 1.25, 2.5]
PLACEHOLDER = "Placeholder"


class Unsuitable(Exception):
    """The fault cannot be written at this place in the graph."""


def require(condition):
    if not condition:
        raise Unsuitable


@dataclass(frozen=True)
class Kind:
    name: str
    write: Callable
    opsets: range
    # Whether the model's inputs must be static or must be dynamic. None allows both.
    static: bool | None
    # Whether the healthy twin computes the only thing that a repair can make of the node.
    has_answer: bool
    # Whether the file itself shows the fault, so that exit status 0 promises a repair.
    is_evident: bool


@dataclass
class Variant:
    """What replaces the placeholder in one of the two models."""

    scope: object
    # Nodes that belong at the end of the main graph, wherever the placeholder is.
    strays: list = field(default_factory=list)
    # The declared shape of the node's output.
    record: list | None = None


class Site:
    """A Resize whose output lengths are whole multiples of its scales, so that scales and sizes
    mean the same and every correct repair gives the same values."""

    def __init__(self, scope, source, kind):
        draft = self.draft = scope.draft
        require(min(source.lengths) >= 1)
        self.scope, self.source, self.kind = scope, source, kind
        self.faulty, self.twin = Variant(scope.beside()), Variant(scope.beside())
        self.name, self.output = draft.name("resize"), draft.name("t")
        self.attributes = draw_kernel(scope, source)
        while self.attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize":
            self.attributes = draw_kernel(scope, source)
        self.listed_axes = draw_axes(draft, source, share=0.6)
        # ONNX Runtime 1.26 writes out of bounds for a negative axis, so only a repair is run.
        self.has_negative_axis = bool(self.listed_axes) and kind.is_evident and draft.chance(0.2)
        if self.has_negative_axis:
            self.listed_axes[draft.random.randrange(len(self.listed_axes))] -= draft.rank
        self.factors = {axis: self.draw_factor(axis) for axis in source.image_axes}
        require(set(self.factors.values()) != {1})
        self.result = source.with_lengths(
            {axis: int(source.lengths[axis] * factor) for axis, factor in self.factors.items()}
        )
        # The initializer that is also an input, if the fault has one.
        self.default = None
        # Writes the node that reads the output, if that node is part of the fault.
        self.neighbour = None
        self.fixes_batch = False

    def draw_factor(self, axis):
        length, longest = self.source.lengths[axis], 16 if self.draft.rank == 5 else 50
        is_static = axis in self.source.static
        factors = [
            factor
            for factor in QUARTERS
            if (factor * (length if is_static else 1)) % 1 == 0
            and length * factor <= longest
            and (factor >= 1 or self.draft.opset >= 10)
        ]
        return self.draft.random.choice(factors or [1])

    def choice(self, *options):
        return self.draft.random.choice(options)

    @property
    def every_axis(self):
        return list(range(self.draft.rank))

    @property
    def axes(self):
        """Those that the faulty node's lists describe, in their order."""
        return [axis % self.draft.rank for axis in self.listed_axes or self.every_axis]

    @property
    def is_static(self):
        return len(self.source.static) == self.draft.rank

    @property
    def in_main_graph(self):
        return self.scope.depth == 0

    def scales(self, axes=None):
        return np.float32([self.factors.get(axis, 1) for axis in axes or self.axes])

    def sizes(self, axes=None):
        require(self.is_static)
        self.fixes_batch |= 0 in (axes or self.axes)
        return np.int64([self.result.lengths[axis] for axis in axes or self.axes])

    def constant(self, values):
        return self.faulty.scope.constant(values)

    def op(self, operator, *inputs, **attributes):
        return self.faulty.scope.op(operator, *inputs, **attributes)

    def unused(self, variant):
        return variant.scope.constant(np.float32([])) if self.draft.opset < 13 else ""

    def inputs(self, variant, scales=None, sizes=None, roi=None):
        if self.draft.opset < 11:
            require(not sizes and not roi)
            return [scales]
        inputs = [roi or self.unused(variant), scales or self.unused(variant)]
        return inputs + [sizes] * bool(sizes)

    def add(self, variant, inputs, operator=None, **attributes):
        operator = operator or ("Resize" if self.draft.opset >= 10 else "Upsample")
        inputs = [self.source.name, *inputs]
        variant.scope.add(operator, inputs, [self.output], self.name, **attributes)

    def write(self, scales=None, sizes=None, roi=None, inputs=None, operator=None, **changes):
        """Writes the faulty node, with `axes` and idle attributes where the opset has them."""
        by_scales = bool(scales) and not sizes
        attributes = self.attributes | draw_idle_attributes(self.draft, self.attributes, by_scales)
        if self.listed_axes:
            attributes["axes"] = self.listed_axes
        if inputs is None:
            inputs = self.inputs(self.faulty, scales, sizes, roi)
        self.add(self.faulty, inputs, operator, **attributes | changes)

    def write_twin(self, scales=None, sizes=None, roi=None):
        """Writes the healthy node, with a value for every axis and no idle attribute."""
        names = [
            self.twin.scope.constant(given) if isinstance(given, np.ndarray) else given
            for given in (scales, sizes, roi)
        ]
        self.add(self.twin, self.inputs(self.twin, *names), **self.attributes)

    def twin_by_scales(self):
        self.write_twin(scales=self.scales(self.every_axis))

    def twin_by_sizes(self):
        self.write_twin(sizes=self.sizes(self.every_axis))

    def twin_is_the_same(self):
        self.twin = self.faulty

    def resize_to(self, lengths):
        """Gives the output these lengths, by axis, whatever the input's are."""
        static = self.source.static | set(lengths)
        self.result = replace(self.source.with_lengths(lengths), static=static)

    def show_shape(self, *ways):
        """Lets a declared shape ("record") or a constant operand ("neighbour") show the output's
        lengths. With "nothing", the tool has only the node itself."""
        way = self.choice(*ways)
        if way == "nothing":
            return
        require(self.is_static)
        if way == "record" or self.draft.dtype == np.uint8:
            require(not self.scope.in_function)
            self.faulty.record = self.twin.record = list(self.result.lengths)
        else:
            require(math.prod(self.result.lengths) < 10_000)
            self.add_zeros(self.result.lengths)

    def add_zeros(self, shape):
        def neighbour(name):
            zeros = self.scope.constant(np.zeros(shape, self.draft.dtype))
            return self.scope.op("Add", name, zeros)

        self.neighbour = neighbour

    def maybe_show_shape(self):
        if self.is_static:
            self.show_shape("nothing", "nothing", "record", "neighbour")


def faulty_resize(scope, source):
    """A placeholder for the model's faulty node. May raise Unsuitable."""
    draft = scope.draft
    site = Site(scope, source, draft.wanted_fault)
    site.kind.write(site)
    draft.wanted_fault, draft.site = None, site
    draft.fixes_batch |= site.fixes_batch
    scope.add(PLACEHOLDER, [source.name], [site.output], site.name)
    # ONNX Runtime skips the rounding to float16 between some neighbours.
    blends = site.attributes["mode"] != "nearest" or (
        site.neighbour is not None and draft.dtype == np.float16
    )
    trace = Trace(frozenset([site.name]), blends, ROUNDING_OF[draft.dtype] * blends)
    name = site.neighbour(site.output) if site.neighbour else site.output
    result = site.result.named(name, trace)
    scope.observed.append(result)
    return result


def filled_in(template, site, variant):
    """A copy of the model with the variant in the placeholder's place."""
    model = ModelProto()
    model.CopyFrom(template)
    body, index = next(
        (body, index)
        for body in bodies_of(model)
        for index, node in enumerate(body.node)
        if node.op_type == PLACEHOLDER
    )
    del body.node[index]
    for offset, node in enumerate(variant.scope.nodes):
        body.node.insert(index + offset, node)
    if variant.scope.initializers:
        body.initializer.extend(variant.scope.initializers)
    model.graph.node.extend(variant.strays)
    if variant.record:
        declared = [value for value in body.output if value.name == site.output]
        value = declared[0] if declared else body.value_info.add()
        value.CopyFrom(site.draft.info(site.output, variant.record))
    if any(node.domain == "com.microsoft" for node in variant.scope.nodes):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


def as_float(scope, name):
    return scope.op("Cast", name, to=TensorProto.FLOAT)
