"""Which outputs a report excuses, and how close the others must be."""

import re
from dataclasses import dataclass, field

import numpy as np

RULES_THAT_CHANGE_LENGTHS = {"invalid-size", "invalid-scale", "output-mismatch"}


@dataclass
class Excuses:
    """Names of Resize nodes, by what the report says may change behind them."""

    values: set[str] = field(default_factory=set)
    lengths: set[str] = field(default_factory=set)
    # An unsafe fix has said at which lengths.
    may_fail: bool = False


def excuses_in(findings):
    excuses = Excuses()
    for finding in findings:
        if not finding["fixed"] or not finding["node"]:
            continue
        # What replaces a node is named after it, and may get findings of its own.
        names = re.findall(r"resize\d+", "{name} {output}".format(**finding["node"]))
        kind, action = finding["fix"]["kind"], finding["fix"]["action"]
        excuses.may_fail |= kind == "unsafe" and "the model may fail" in action
        if kind == "unsafe" or (kind == "repair" and finding["rule"] in RULES_THAT_CHANGE_LENGTHS):
            excuses.lengths.update(names)
            excuses.values.update(names)
        elif kind == "repair" and "from those of ONNX Runtime" in action:
            excuses.values.update(names)
    return excuses


def difference(actual, expected, trace, excuses):
    """In words, or None if there is none that counts."""
    if actual.dtype != expected.dtype:
        return f"is {actual.dtype}, and was {expected.dtype}"
    if actual.shape != expected.shape and not trace.resizes & excuses.lengths:
        return f"has shape {actual.shape}, and had {expected.shape}"
    if trace.resizes & excuses.values:
        return None
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    # The inputs reach 1, so a small output may still carry errors of that scale.
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    tolerance = 1e-4 * largest + trace.rounding if trace.blended else 0
    wrong = ~np.isclose(actual, expected, rtol=0, atol=tolerance, equal_nan=True)
    if not wrong.any():
        return None
    furthest = np.abs(actual[wrong] - expected[wrong]).max()
    return (
        f"differs in {wrong.sum()} of {wrong.size} values, by up to {furthest:.3g}"
        f" where {tolerance:.3g} is allowed"
    )
