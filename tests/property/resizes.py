"""Draws a Resize, with its scales or sizes from any of the places where models have them."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto, numpy_helper

from tests.property.scope import Trace
from tests.support.nodes import ROUNDINGS, SCALES, draw_attributes

AWKWARD_SCALES = [1 / 3, 1 / 3, 2 / 3, 0.1, 0.3, 1.001, 0.999, 4 / 3, 1]
COORDINATES = ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]
# For data of about -1 to 1.
ROUNDING_OF = {np.float32: 0, np.float16: 4e-3, np.uint8: 2}


def draw_kernel(scope, source):
    """Attributes that ONNX Runtime has a kernel for, at this layout and type."""
    draft = scope.draft
    has_cubic = draft.dtype != np.uint8 and (draft.rank, source.image_axes) in [
        (2, (0, 1)),
        (4, (2, 3)),
    ]
    attributes = draw_attributes(draft.random, draft.opset)
    while attributes["mode"] == "cubic" and not has_cubic:
        attributes = draw_attributes(draft.random, draft.opset)
    return attributes


def draw_axes(draft, source, share):
    """The attribute `axes`, or None: the image's axes or all of them, in any order."""
    if draft.opset < 18 or not draft.chance(share):
        return None
    axes = source.image_axes if draft.chance(0.7) else range(draft.rank)
    return draft.random.sample(axes, len(axes))


def draw_idle_attributes(draft, attributes, by_scales):
    """Attributes that have no effect beside these, but would have one beside others."""
    if draft.opset < 11 or draft.chance(0.5):
        return {}
    idle = {"extrapolation_value": 7.0}
    if attributes["mode"] != "nearest":
        idle["nearest_mode"] = draft.random.choice(ROUNDINGS)
    if attributes["mode"] != "cubic":
        idle["cubic_coeff_a"] = -0.5
    if attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize":
        del idle["extrapolation_value"]
    if by_scales and draft.opset >= 18:
        idle["keep_aspect_ratio_policy"] = draft.random.choice(["not_larger", "not_smaller"])
    return {key: value for key, value in idle.items() if draft.chance(0.6)}


def leave_to_caller(scope, attributes):
    choices = {"nearest_mode": ROUNDINGS, "cubic_coeff_a": [-0.5, -0.75]}
    if attributes.get("coordinate_transformation_mode") in COORDINATES:
        choices["coordinate_transformation_mode"] = COORDINATES
    if attributes["mode"] == "linear" and "antialias" not in attributes:
        choices["mode"] = ["linear", "linear", "nearest"]
    choose = scope.draft.random.choice
    for key, values in choices.items():
        if key in attributes:
            attributes[key] = scope.attribute(lambda values=values: choose(values))


def draw_factors(draft, source):
    """By axis. A few give no output at all."""
    longest = 14 if draft.rank == 5 else 48
    shortest = 0 if draft.chance(0.02) else 1.01

    def fitting(axes):
        factors = [
            factor
            for factor in SCALES + AWKWARD_SCALES
            if (factor >= 1 or draft.opset >= 10)
            and all(shortest <= source.lengths[axis] * factor <= longest for axis in axes)
        ]
        return draft.random.choice(factors or [1])

    if draft.chance(0.5):
        return dict.fromkeys(source.image_axes, fitting(source.image_axes))
    return {axis: fitting([axis]) for axis in source.image_axes}


def scaled(source, factors):
    return source.with_lengths(
        {a: int(np.float32(source.lengths[a]) * np.float32(f)) for a, f in factors.items()}
    )


def scales_for(scope, source, axes):
    """The scales input, and the tensor that it leads to."""
    draft = scope.draft

    def listed(factors):
        return np.float32([factors.get(axis, 1) for axis in axes])

    def draw():
        return listed(draw_factors(draft, source))

    factors = draw_factors(draft, source)
    result = scaled(source, factors)
    if scope.in_function and draft.chance(0.4):
        value = scope.attribute(lambda: numpy_helper.from_array(draw()))
        return scope.op("Constant", value=value), result.with_dynamic_image()
    if not scope.in_function and draft.chance(0.06):
        return draft.parameter("scales", draw), result.with_dynamic_image()
    if scope.hides_lengths or draft.chance(0.1):
        parts = [scope.constant(part) for part in np.split(listed(factors), len(axes))]
        return scope.op("Concat", *parts, axis=0), result
    return scope.constant(listed(factors)), result


def length_of(scope, shape, axis):
    """A list of one length, in one of the ways that exporters write it."""
    draft = scope.draft
    way = draft.random.randrange(3)
    if way == 0 and draft.opset >= 10:
        return scope.op("Slice", shape, scope.integers(axis), scope.integers(axis + 1))
    if way == 1:
        scalar = scope.op("Gather", shape, scope.constant(np.int64(axis)))
        return scope.op_with_list("Unsqueeze", scalar, "axes", [0], input_since=13)
    return scope.op("Gather", shape, scope.integers(axis))


def computed_length(scope, length, estimate, factor):
    """A chain from a length to about `factor` times it, and what that makes of `estimate`."""
    draft = scope.draft
    if draft.chance(0.4):
        real = scope.op("Cast", length, to=TensorProto.FLOAT)
        product = scope.op("Mul", real, scope.constant(np.float32([factor])))
        if draft.chance(0.5):
            product = scope.op("Floor", product)
        result = int(np.float32(estimate) * np.float32(factor))
        return scope.op("Cast", product, to=TensorProto.INT64), result
    if factor >= 2:
        return scope.op("Mul", length, scope.integers(int(factor))), estimate * int(factor)
    if factor >= 1:
        return scope.op("Add", length, scope.integers(3)), estimate + 3
    longer = scope.op("Add", length, scope.integers(1))
    return scope.op("Div", longer, scope.integers(2)), (estimate + 1) // 2


def sizes_for(scope, source, axes, like):
    """The sizes input, and the tensor that it leads to."""
    draft = scope.draft
    image = set(source.image_axes)
    factors = draw_factors(draft, source)
    if like:
        lengths = {axis: like.lengths[axis] for axis in image}
        static = source.static - image | like.static & image
    elif is_fixed := draft.chance(0.55):
        lengths = {
            axis: max(1, round(source.lengths[axis] * factor) + draft.random.choice([0, 0, -1, 1]))
            for axis, factor in factors.items()
        }
        static = source.static | image
        if static >= set(axes) and not (draft.avoids_batch and 0 in axes):
            draft.fixes_batch |= 0 in axes
            result = replace(source.with_lengths(lengths), static=static)
            return scope.integers(*(result.lengths[axis] for axis in axes)), result
    else:
        lengths, static = {}, source.static

    shape = scope.op("Shape", source.name)
    parts = []
    for axis in axes:
        if axis not in image:
            part = length_of(scope, shape, axis)
        elif like:
            part = length_of(scope, scope.op("Shape", like.name), axis)
        elif is_fixed:
            part = scope.integers(lengths[axis])
        else:
            part, lengths[axis] = computed_length(
                scope, length_of(scope, shape, axis), source.lengths[axis], factors[axis]
            )
        parts.append(part)
    return scope.op("Concat", *parts, axis=0), replace(source.with_lengths(lengths), static=static)


def roi_for(scope, source, axes):
    draft = scope.draft

    def draw():
        def bounds(whole, others):
            return [draft.random.choice(others) if a in source.image_axes else whole for a in axes]

        return np.float32(bounds(0, [0, 0.125, 0.3, -0.25]) + bounds(1, [1, 0.75, 0.9, 1.25]))

    if not scope.in_function and draft.chance(0.3):
        return draft.parameter("roi", draw)
    return scope.constant(draw())


def quantized(scope, source, grid):
    step, zero_point = grid
    parameters = scope.constant(np.float32(step)), scope.constant(zero_point)
    stored = scope.op("QuantizeLinear", source.name, *parameters)
    return source.named(scope.op("DequantizeLinear", stored, *parameters))


def draw_grid(draft, dtype):
    zero_point = draft.random.choice([128, 120]) + np.iinfo(dtype).min
    return draft.random.choice([1 / 128, 0.01, 0.011]), dtype(zero_point)


def resize(scope, source, like=None):
    """With `like`, which needs opset 11, the result has that tensor's image size."""
    draft = scope.draft
    grids = []
    if draft.quantized and draft.chance(0.8):
        dtype = draft.random.choice([np.uint8, np.int8])
        grids = [draw_grid(draft, dtype)]
        grids.append(grids[0] if draft.chance(0.6) else draw_grid(draft, dtype))
        source = quantized(scope, source, grids[0])

    attributes = draw_kernel(scope, source)
    axes = list(range(draft.rank))
    if listed := draw_axes(draft, source, share=0.35):
        axes = attributes["axes"] = listed

    def unused():
        return scope.constant(np.float32([])) if draft.opset < 13 else ""

    if like or (draft.opset >= 11 and draft.chance(0.45)):
        sizes, result = sizes_for(scope, source, axes, like)
        inputs = [unused(), sizes]
        if listed and set(axes) == set(source.image_axes) and not like and draft.chance(0.3):
            policy = draft.random.choice(["not_larger", "not_smaller"])
            attributes["keep_aspect_ratio_policy"] = policy
            result = result.with_dynamic_image()
    elif draft.opset < 9:
        factors = draw_factors(draft, source)
        attributes["scales"] = [float(factors.get(axis, 1)) for axis in axes]
        inputs, result = [], scaled(source, factors)
    else:
        scales, result = scales_for(scope, source, axes)
        inputs = [scales]
    attributes |= draw_idle_attributes(draft, attributes, by_scales=len(inputs) == 1)
    if attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize":
        inputs.insert(0, roi_for(scope, source, axes))
        fills = [0.0, 7.0] if draft.dtype == np.uint8 else [0.0, 0.5, -1.25]
        attributes["extrapolation_value"] = draft.random.choice(fills)
    elif draft.opset >= 11:
        inputs.insert(0, unused())

    name, output = draft.name("resize"), draft.name("t")
    blends = attributes["mode"] != "nearest"
    rounding = ROUNDING_OF[draft.dtype] * blends
    if grids:
        rounding = (1 + blends) * max(step for step, _ in grids)
    if scope.in_function:
        leave_to_caller(scope, attributes)
    operator = "Resize" if draft.opset >= 10 else "Upsample"
    scope.add(operator, [source.name, *inputs], [output], name, **attributes)
    result = result.named(output, Trace(frozenset([name]), blends, rounding))
    if grids:
        result = quantized(scope, result, grids[1])
    scope.observe(result)
    return result
