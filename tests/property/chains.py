"""Chains of layers, and the nodes that hold further chains: If, Loop and calls of functions."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from onnx import FunctionProto, TensorProto, helper

from tests.property import layers
from tests.property.resizes import resize
from tests.property.scope import Scope, Tensor, Trace
from tests.property.sites import Unsuitable, faulty_resize

DOMAIN = "local"
DEEPEST = 3


def chain(scope, source, length):
    draft = scope.draft
    between = layers.FOR_ANY_TYPE + layers.FOR_FLOATS * (draft.dtype != np.uint8)
    # What a body returns must have the layout that it was given.
    between += [layers.transpose] * 2 * (scope.depth == 0)
    nested = [call, call, call, loop, branch, call_on_branch]
    # Before opset 11 the specification wants branches of one shape, and models ignore that.
    nested += [branch, call_on_branch] * 2 * (draft.opset in (9, 10))
    for _ in range(length):
        if scope.depth < DEEPEST and draft.chance(0.3 if scope.in_function else 0.2):
            layer = draft.random.choice(nested)
        else:
            layer = any_resize if draft.chance(0.6) else draft.random.choice(between)
        source = scope.keep(layer(scope, source))
    return source


def any_resize(scope, source):
    if scope.draft.wanted_fault and scope.draft.chance(0.6):
        with suppress(Unsuitable):
            return faulty_resize(scope, source)
    return resize(scope, source)


def body_of(scope, source):
    """Fills a nested scope. Returns its last tensor, and then those to observe."""
    return scope.results(chain(scope, source, scope.draft.random.randint(1, 2)))


def graph_of(scope, inputs, outputs):
    name = scope.draft.name("graph")
    return helper.make_graph(scope.nodes, name, inputs, outputs, scope.initializers)


def handed_out(scope, results):
    """A nested scope's results under names of the scope around it."""
    results = [result.named(scope.draft.name("t")) for result in results]
    scope.observed += results[not results[0].trace.resizes :]
    return results


def grown(result, formal, actual):
    """What becomes of `actual` in a body that makes `result` of `formal`."""
    lengths = {
        axis: -(-result.lengths[axis] * actual.lengths[axis] // max(formal.lengths[axis], 1))
        for axis in actual.image_axes
        if axis not in result.static and result.image_axes == actual.image_axes
    }
    return replace(result.with_lengths(lengths), trace=actual.trace.then(result.trace))


def formal_for(draft, source):
    return replace(source.with_dynamic_image(), name=draft.name("t"), trace=Trace())


def branch(scope, source):
    draft = scope.draft
    arms = [scope.subgraph(), scope.subgraph()]
    # ONNX Runtime loads an old If with branches of different shapes only if it cannot tell.
    for arm in arms:
        arm.hides_lengths = draft.opset < 11 and draft.chance(0.8)
    first, second = (body_of(arm, source) for arm in arms)
    # Each arm has a stand-in for what only the other one computes.
    slots = [(first[0], second[0])]
    slots += [(each, source) for each in first[1:]] + [(source, each) for each in second[1:]]
    graphs = [
        graph_of(arm, [], [draft.info(arm.op("Identity", each.name)) for each in outputs])
        for arm, outputs in zip(arms, zip(*slots, strict=True), strict=True)
    ]
    if draft.opset >= 9 and draft.chance(0.3):
        axis = draft.random.choice(source.image_axes)
        length = scope.op("Gather", scope.op("Shape", source.name), scope.constant(np.int64(axis)))
        limit = source.lengths[axis] - draft.random.choice([0, 1])
        condition = scope.op("Greater", length, scope.constant(np.int64(limit)))
    elif scope.in_function or draft.chance(0.2):
        condition = scope.constant(np.bool_(draft.chance(0.5)))
    else:
        condition = draft.parameter("condition", lambda: np.asarray(draft.chance(0.5)))
    merged = [
        replace(
            one.with_dynamic_image(),
            lengths=tuple(map(max, one.lengths, other.lengths)),
            trace=one.trace.beside(other.trace),
        )
        for one, other in slots
    ]
    results = handed_out(scope, merged)
    names = [result.name for result in results]
    scope.add("If", [condition], names, then_branch=graphs[0], else_branch=graphs[1])
    return results[0]


def loop(scope, source):
    """Two turns. The data is carried, and so may change its size, or is read from outside."""
    draft = scope.draft
    body = scope.subgraph()
    turn, going = draft.name("t"), draft.name("t")
    carries = draft.chance(0.6)
    formal = formal_for(draft, source)
    inner = body_of(body, formal if carries else source)
    flag = body.op("Identity", going)
    # Tensors to observe are carried too, as scan outputs may not change their shape.
    carried = [formal.name] + [draft.name("t") for _ in inner[1:]]
    graph = graph_of(
        body,
        [
            helper.make_tensor_value_info(turn, TensorProto.INT64, []),
            helper.make_tensor_value_info(going, TensorProto.BOOL, []),
            *map(draft.info, carried),
        ],
        [
            helper.make_tensor_value_info(flag, TensorProto.BOOL, []),
            *(draft.info(each.name) for each in inner),
        ],
    )
    if carries:
        after_one_turn = grown(inner[0], formal, source)
        inner = [grown(each, formal, after_one_turn) for each in inner]
    results = handed_out(scope, inner)
    inputs = [scope.constant(np.int64(2)), scope.constant(np.True_), *[source.name] * len(inner)]
    scope.add("Loop", inputs, [result.name for result in results], body=graph)
    return results[0]


@dataclass
class Function:
    proto: FunctionProto
    formal: Tensor
    results: list[Tensor]
    references: dict
    depth: int


def define(scope, source):
    draft = scope.draft
    body = Scope(draft, scope.depth + 1, references={})
    # A function has names of its own, and real ones reuse those of their callers.
    outer_count, draft.counts["t"] = draft.counts["t"], 0
    formal = formal_for(draft, source)
    results = body_of(body, formal)
    draft.counts["t"] = outer_count
    proto = helper.make_function(
        DOMAIN,
        draft.name("Block"),
        [formal.name],
        [result.name for result in results],
        body.nodes,
        opsets_of(draft),
        list(body.references),
    )
    draft.functions.append(Function(proto, formal, results, body.references, body.depth))
    return draft.functions[-1]


def call(scope, source):
    draft = scope.draft
    known = [
        function
        for function in draft.functions
        if function.formal.layout == source.layout and function.depth > scope.depth
    ]
    function = draft.random.choice(known) if known and draft.chance(0.6) else define(scope, source)

    def call_on(actual):
        results = [grown(each, function.formal, actual) for each in function.results]
        results = handed_out(scope, results)
        attributes = {key: scope.attribute(draw) for key, draw in function.references.items()}
        names = [result.name for result in results]
        scope.add(function.proto.name, [actual.name], names, domain=DOMAIN, **attributes)
        return scope.keep(results[0])

    result = call_on(source)
    # A second call at another shape needs a body of its own, if the first was fitted to a shape.
    others = [t for t in scope.tensors if t.layout == source.layout and t.lengths != source.lengths]
    return call_on(draft.random.choice(others)) if others and draft.chance(0.6) else result


def call_on_branch(scope, source):
    return call(scope, scope.keep(branch(scope, source)))


def opsets_of(draft):
    return [helper.make_opsetid("", draft.opset), helper.make_opsetid(DOMAIN, 1)]
