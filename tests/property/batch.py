"""Frees the batch of a static model, as users do afterwards, and says when a fix may prevent it."""

import re

import numpy as np
from onnx import ModelProto

from tests.property.scope import bodies_of
from tests.support.tool import run_tool

TARGETS_THAT_NEED_STATIC_SHAPES = {
    *("qnn-htp", "qnn-gpu", "qonnx", "finn", "nnapi", "webnn", "rknn"),
    "tpu-mlir",  # No probe with a dynamic shape passed there.
}
# Their fixes rewrite a node that the target cannot take, or that the user asked to have rewritten.
RULES_THAT_REWRITE = {
    "target-refuses",
    "target-falls-back",
    "target-miscomputes",
    "unavailable-attribute",
    "opset-conversion",
    "slow-resize",
}
SUMMARY_OF_A_TIE = re.compile("accepts only the input shape")


def with_free_batch(model, inputs):
    """A copy in which axis 0 of these inputs and of every output is named, with no value_info."""
    freed = ModelProto()
    freed.CopyFrom(model)
    for body in bodies_of(freed):
        body.ClearField("value_info")
    named = [(value, "batch") for value in freed.graph.input if value.name in inputs]
    # ONNX Runtime takes equal names for equal lengths, and an output may have its batch elsewhere.
    named += [(value, f"batch_of_{value.name}") for value in freed.graph.output]
    for value, name in named:
        for axis in value.type.tensor_type.shape.dim[:1]:
            axis.dim_param = name
    return freed


def with_twice_the_batch(feed, inputs):
    """The added items have other values, so that a repeated item shows."""

    def doubled(data):
        return np.concatenate([data, data.ravel()[::-1].reshape(data.shape)])

    return {name: doubled(data) if name in inputs else data for name, data in feed.items()}


def asks_for_a_tie(options):
    targets = set(options["target"].split(","))
    return (
        "input-shape" in options
        or options.get("sizes") == "always"
        or bool(targets & TARGETS_THAT_NEED_STATIC_SHAPES)
    )


def has_rewrite(findings):
    return any(
        finding["fixed"]
        and (finding["rule"] in RULES_THAT_REWRITE or finding["fix"]["kind"] == "unsafe")
        for finding in findings
    )


def reports_a_tie(report, source, flags):
    """Whether the JSON report, or else the summary line of the same run, says so."""
    if "ties_shape" in report:
        return report["ties_shape"]
    summary = run_tool(source, "-o", source.with_suffix(".tied"), "-q", *flags).stdout
    return bool(SUMMARY_OF_A_TIE.search(summary))
