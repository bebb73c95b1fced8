"""The features of a node that the map in README.md has a column for."""

from tests.support import oracle


def has_fractional_product(node):
    scales, lengths = oracle.scales_and_lengths(node)
    products = [node.shape[axis] * scale for axis, scale in zip(node.axes, scales, strict=True)]
    return any(
        abs(product - length) > 1e-3 for product, length in zip(products, lengths, strict=True)
    )


def is_channels_last(node):
    scales, _ = oracle.scales_and_lengths(node)
    return any(axis == 1 and scale != 1 for axis, scale in zip(node.axes, scales, strict=True))


# The first that a node has is the one that it is counted under, so the rarer come first.
FEATURES = {
    "crop": lambda node: node.coordinates == "tf_crop_and_resize",
    "antialias": lambda node: "antialias" in node.attributes,
    "`axes`": lambda node: "axes" in node.attributes,
    "NHWC": is_channels_last,
    "opset 9, 10": lambda node: node.opset < 11,
    "rank 3": lambda node: len(node.shape) == 3,
    "rank 5": lambda node: len(node.shape) == 5,
    "cubic": lambda node: node.mode == "cubic",
    "fractional product": has_fractional_product,
    "nearest": lambda node: node.mode == "nearest",
    "linear": lambda node: True,
}


def feature_of(node):
    return next(name for name, applies in FEATURES.items() if applies(node))
