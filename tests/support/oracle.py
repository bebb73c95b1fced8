"""What a Resize means, written apart from the tool: dense matrices, from exact fractions."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

HALF = Fraction(1, 2)


@dataclass
class Node:
    """A Resize. `scales`, `sizes` and `roi` list only `axes`, if that attribute is set."""

    shape: list[int]
    opset: int = 19
    scales: list[float] | None = None
    sizes: list[int] | None = None
    roi: list[float] | None = None
    attributes: dict = field(default_factory=dict)
    # The axes whose lengths the model leaves open.
    dynamic: tuple[int, ...] = ()

    @property
    def mode(self):
        return self.attributes.get("mode", "nearest")

    @property
    def coordinates(self):
        default = "half_pixel" if self.opset >= 11 else "asymmetric"
        return self.attributes.get("coordinate_transformation_mode", default)

    @property
    def axes(self):
        return [
            axis % len(self.shape) for axis in self.attributes.get("axes", range(len(self.shape)))
        ]


def simplest_fraction(scale):
    """The fraction with the least denominator that rounds to this float32."""
    exact = Fraction(float(scale))
    for limit in range(1, 24):
        if np.float32(float(fraction := exact.limit_denominator(2**limit))) == scale:
            return fraction
    return exact


def scales_and_lengths(node):
    inputs = [node.shape[axis] for axis in node.axes]
    if node.scales is not None:
        scales = np.float32(node.scales)
        return [simplest_fraction(s) for s in scales], [
            int(np.float32(n) * s) for n, s in zip(inputs, scales, strict=True)
        ]
    ratios = [Fraction(size, n) for size, n in zip(node.sizes, inputs, strict=True)]
    policy = node.attributes.get("keep_aspect_ratio_policy", "stretch")
    if policy == "stretch":
        return ratios, node.sizes
    scale = min(ratios) if policy == "not_larger" else max(ratios)
    return [scale] * len(inputs), [math.floor(scale * n + HALF) for n in inputs]


def coordinate(kind, i, scale, inputs, outputs, start, end):
    match kind:
        case "asymmetric":
            return i / scale
        case "tf_half_pixel_for_nn":
            return (i + HALF) / scale
        case "align_corners":
            return Fraction(i * (inputs - 1), max(outputs - 1, 1))
        case "pytorch_half_pixel" if outputs == 1:
            return Fraction(0)
        case "half_pixel_symmetric":
            return inputs * HALF * (1 - outputs / (scale * inputs)) + (i + HALF) / scale - HALF
        case "tf_crop_and_resize":
            along = Fraction(i, outputs - 1) if outputs > 1 else HALF
            return (start + along * (end - start)) * (inputs - 1)
    return (i + HALF) / scale - HALF


def nearest(node, x, scale):
    default = "round_prefer_floor" if node.opset >= 11 else "ceil" if scale < 1 else "floor"
    return {
        "floor": math.floor(x),
        "ceil": math.ceil(x),
        "round_prefer_floor": math.ceil(x - HALF),
        "round_prefer_ceil": math.floor(x + HALF),
    }[node.attributes.get("nearest_mode", default)]


def weight(node, away):
    if node.mode == "linear":
        return max(0.0, 1 - away)
    a = node.attributes.get("cubic_coeff_a", -0.75)
    if away <= 1:
        return (a + 2) * away**3 - (a + 3) * away**2 + 1
    return a * away**3 - 5 * a * away**2 + 8 * a * away - 4 * a if away < 2 else 0.0


def pick(node, axis, i, scale, *lengths):
    """Where a scale's fraction and its float32 pick other inputs, float32 arithmetic decides."""
    kind = node.coordinates
    by_fraction = nearest(node, coordinate(kind, i, scale, *lengths), scale)
    written = np.float32(float(scale))
    by_float = nearest(node, coordinate(kind, i, Fraction(float(written)), *lengths), scale)
    if node.scales is None or axis in node.dynamic or by_fraction == by_float:
        return by_fraction
    inputs, outputs, half = np.float32(lengths[0]), np.float32(lengths[1]), np.float32(0.5)
    x = np.float32(i + 0.5 * (kind != "asymmetric")) / written
    if kind == "half_pixel_symmetric":
        offset = inputs * half * (np.float32(1) - outputs / (written * inputs))
        x = np.float32(float(offset) + (i + 0.5) / float(written) - 0.5)
    elif kind.endswith("half_pixel"):
        x -= half
    return nearest(node, Fraction(float(x)), scale)


def matrix(node, axis, scale, inputs, outputs, start, end):
    """Outputs by inputs. The row of an output that lies outside a crop is all zero."""
    if scale == 1 and (start, end) == (0, 1):
        return np.eye(inputs)
    rows = np.zeros((outputs, inputs))
    squeeze = min(scale, 1) if node.attributes.get("antialias") else 1
    reach = math.ceil(2 / squeeze) + 1
    for i, row in enumerate(rows):
        x = coordinate(node.coordinates, i, scale, inputs, outputs, start, end)
        if node.coordinates == "tf_crop_and_resize" and not 0 <= x <= inputs - 1:
            continue
        if node.mode == "nearest":
            row[
                min(max(pick(node, axis, i, scale, inputs, outputs, start, end), 0), inputs - 1)
            ] = 1
            continue
        for tap in range(math.floor(x) - reach, math.floor(x) + reach + 1):
            if 0 <= tap < inputs or not node.attributes.get("exclude_outside"):
                row[min(max(tap, 0), inputs - 1)] += weight(node, float(abs(tap - x) * squeeze))
        row /= row.sum()
    return rows


def plain_bounds(bounds):
    """On a dynamic length, a roi of 0.3f means three tenths."""
    plain = [simplest_fraction(np.float32(float(bound))) for bound in bounds]
    return plain if math.lcm(*(bound.denominator for bound in plain)) <= 128 else bounds


def resize(node, data):
    """The node's output, in float64."""
    result = data.astype(np.float64)
    outside = np.zeros([1] * data.ndim, bool)
    scales, lengths = scales_and_lengths(node)
    count = len(node.axes)
    crops = node.coordinates == "tf_crop_and_resize"
    roi = (
        [Fraction(float(np.float32(bound))) for bound in node.roi]
        if crops
        else [0] * count + [1] * count
    )
    for i, axis in enumerate(node.axes):
        bounds = [roi[i], roi[count + i]]
        if crops and axis in node.dynamic:
            bounds = plain_bounds(bounds)
        rows = matrix(node, axis, scales[i], node.shape[axis], lengths[i], *bounds)
        result = np.moveaxis(np.tensordot(rows, result, (1, axis)), 0, axis)
        outside = outside | ~rows.any(axis=1).reshape([-1] + [1] * (data.ndim - axis - 1))
    return np.where(outside, node.attributes.get("extrapolation_value", 0.0), result)
