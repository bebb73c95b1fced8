"""What stands between the Resize nodes. Each layer takes a tensor and returns one.

They keep the data's magnitude, so that one tolerance suits a whole graph. Several are here because
their spelling changes between opsets, which --opset has to follow.
"""

from dataclasses import replace

import numpy as np

from tests.property.resizes import ROUNDING_OF, resize
from tests.property.scope import Tensor, Trace


def computed(scope, source, name):
    # ONNX Runtime skips the rounding to float16 between some neighbours, so it is never exact.
    is_half = scope.draft.dtype == np.float16
    return source.named(name, Trace(blended=is_half, rounding=ROUNDING_OF[np.float16] * is_half))


def any_axis(scope, axes):
    axis = scope.draft.random.choice(axes)
    return axis, axis - scope.draft.rank * (scope.draft.opset >= 11 and scope.draft.chance(0.4))


def relu(scope, source):
    return source.named(scope.op("Relu", source.name))


def clip(scope, source):
    if scope.draft.opset < 11:
        return source.named(scope.op("Clip", source.name, min=-0.75, max=0.875))
    bounds = [scope.constant(scope.draft.dtype(bound)) for bound in (-0.75, 0.875)]
    return source.named(scope.op("Clip", source.name, *bounds))


def bias(scope, source):
    amount = scope.constant(scope.draft.dtype(scope.draft.random.uniform(-0.2, 0.2)))
    return computed(scope, source, scope.op("Add", source.name, amount))


def softmax(scope, source):
    _, axis = any_axis(scope, range(scope.draft.rank))
    result = computed(scope, source, scope.op("Softmax", source.name, axis=axis))
    return result.named(result.name, Trace(blended=True))


def subtract_maximum(scope, source):
    _, axis = any_axis(scope, source.image_axes)
    largest = scope.op_with_list("ReduceMax", source.name, "axes", [axis], input_since=18)
    share = scope.op("Mul", largest, scope.constant(scope.draft.dtype(0.25)))
    return computed(scope, source, scope.op("Sub", source.name, share))


def pad(scope, source):
    axis, _ = any_axis(scope, source.image_axes)
    pads = [int(each == axis) for each in range(scope.draft.rank)] * 2
    name = scope.op_with_list("Pad", source.name, "pads", pads, input_since=11)
    return source.named(name).with_lengths({axis: source.lengths[axis] + 2})


def double(scope, source):
    axis, written = any_axis(scope, source.image_axes)
    name = scope.op("Concat", source.name, source.name, axis=written)
    return source.named(name).with_lengths({axis: source.lengths[axis] * 2})


def double_and_split(scope, source):
    axis, written = any_axis(scope, range(scope.draft.rank))
    doubled = scope.op("Concat", source.name, source.name, axis=axis)
    halves = [scope.draft.name("t") for _ in range(2)]
    count = {"num_outputs": 2} if scope.draft.opset >= 18 else {}
    scope.add("Split", [doubled], halves, axis=written, **count)
    return source.named(halves[1])


def convolve(scope, source):
    draft = scope.draft
    spatial = draft.rank - 2
    if source.image_axes != tuple(range(2, draft.rank)) or 1 not in source.static:
        return relu(scope, source)
    channels, width, stride = source.lengths[1], draft.random.choice([1, 3]), 1 + draft.chance(0.3)
    generator = np.random.default_rng(draft.random.getrandbits(32))
    weights = generator.random((channels, channels, *[width] * spatial)) ** 4
    weights /= weights.sum(axis=tuple(range(1, draft.rank)), keepdims=True)
    name = scope.op(
        "Conv",
        source.name,
        scope.constant(weights.astype(draft.dtype)),
        pads=[width // 2] * 2 * spatial,
        strides=[stride] * spatial,
    )
    lengths = {axis: -(-source.lengths[axis] // stride) for axis in source.image_axes}
    return computed(scope, source, name).with_lengths(lengths)


def transposed(scope, source, order):
    return Tensor(
        scope.op("Transpose", source.name, perm=order),
        tuple(source.lengths[axis] for axis in order),
        frozenset(order.index(axis) for axis in source.static),
        tuple(sorted(order.index(axis) for axis in source.image_axes)),
        source.trace,
    )


def other_order(source):
    """From channels first to channels last, or back; with no such layout, the last two swap."""
    orders = {
        (3, (0, 1)): [2, 0, 1],
        (3, (1, 2)): [1, 2, 0],
        (4, (1, 2)): [0, 3, 1, 2],
        (4, (2, 3)): [0, 2, 3, 1],
    }
    rank = len(source.lengths)
    return orders.get((rank, source.image_axes), [*range(rank - 2), rank - 1, rank - 2])


def transpose(scope, source):
    return transposed(scope, source, other_order(source))


def resize_between_transposes(scope, source):
    order = other_order(source)
    resized = resize(scope, transposed(scope, source, order))
    return transposed(scope, resized, [order.index(axis) for axis in range(len(order))])


def skip_connection(scope, source):
    """Away from the source's size and back to it, as in a U-Net."""
    if scope.draft.opset < 11:
        return resize(scope, source)
    back = resize(scope, resize(scope, source), like=source)
    if scope.draft.dtype == np.uint8 or scope.draft.chance(0.3):
        axis, written = any_axis(scope, source.image_axes)
        name = scope.op("Concat", source.name, back.name, axis=written)
        return back.named(name).with_lengths({axis: source.lengths[axis] * 2})
    total = scope.op("Add", source.name, back.name)
    mean = scope.op("Mul", total, scope.constant(scope.draft.dtype(0.5)))
    return computed(scope, replace(source, trace=back.trace), mean)


FOR_ANY_TYPE = [double, double_and_split, resize_between_transposes, skip_connection]
FOR_FLOATS = [relu, relu, clip, bias, softmax, subtract_maximum, pad, convolve, convolve]
