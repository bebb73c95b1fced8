"""Whether a result has the inputs and outputs of its original."""

# These run a node whose scales or sizes are fed, and take an input that nothing reads.
TARGETS_THAT_KEEP_INPUTS = {"generic", "ort-cpu"}
RULES_THAT_REMOVE_INPUTS = {"unread-input", "overridable-parameter"}
RULES_THAT_CORRECT_SHAPES = {"stale-shape", "reused-name", "pinned-input"}


def dimensions(value):
    return [axis.dim_param or axis.dim_value or None for axis in value.type.tensor_type.shape.dim]


def removed_inputs(original, result):
    kept = {value.name for value in result.graph.input}
    return [value.name for value in original.graph.input if value.name not in kept]


def signature(values):
    return [(value.name, value.type.tensor_type.elem_type) for value in values]


def interface_change(original, result, options, findings):
    """In words, or None if the options and the findings account for every change."""
    fixed = [finding for finding in findings if finding["fixed"]]
    gone = removed_inputs(original, result)
    for name in gone:
        if set(options["target"].split(",")) <= TARGETS_THAT_KEEP_INPUTS:
            return f"input {name} is gone, and {options['target']} can run with it"
        if not any(
            finding["rule"] in RULES_THAT_REMOVE_INPUTS
            and f"'{name}'" in finding["message"] + finding["fix"]["action"]
            for finding in fixed
        ):
            return f"input {name} is gone, and no finding says so"
    inputs = [value for value in original.graph.input if value.name not in gone]
    may_change_outputs = any(
        finding["rule"] in RULES_THAT_CORRECT_SHAPES or finding["fix"]["kind"] != "exact"
        for finding in fixed
    )
    for role, before, after, may_change in [
        ("input", inputs, result.graph.input, "input-shape" in options),
        ("output", original.graph.output, result.graph.output, may_change_outputs),
    ]:
        if signature(before) != signature(after):
            return f"the {role}s are {signature(after)}, and were {signature(before)}"
        for old, new in zip(before, after, strict=True):
            if not may_change and dimensions(old) != dimensions(new):
                return f"{role} {old.name} is {dimensions(new)}, and was {dimensions(old)}"
    return None
