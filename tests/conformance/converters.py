"""The corpus's float32 models, after each real float16 converter and then the tool."""

from collections import Counter

import numpy as np
import onnx

from tests.conformance import whole_models
from tests.conformance.backend_map import table_row
from tests.conformance.exporters import run_script
from tests.support import runtime, shared
from tests.support.tool import run_tool

# Of each output's range. Float16 keeps three digits, and a network rounds many times.
TOLERANCE = 2e-2
COLUMNS = ("converted", "right untreated", "right after", "other operators", "failing")
HEADER = table_row("Converter", *COLUMNS) + "\n|---" + "|--:" * len(COLUMNS) + "|"


def fault_of(path, inputs, expected):
    """Why the model is not as near to the float32 one as float16 allows; None if it is."""
    try:
        session = runtime.session_of(path)
        types = {each.name: each.type for each in session.get_inputs()}
        actual = session.run(
            None,
            {
                name: array.astype(np.float16) if types[name] == "tensor(float16)" else array
                for name, array in inputs.items()
                if name in types
            },
        )
    except Exception as error:
        return " ".join(str(error).split())[-200:]
    for got, wanted in zip(actual, expected, strict=True):
        if got.shape != wanted.shape:
            return f"an output has the shape {got.shape}, not {wanted.shape}"
        error = np.abs(got.astype(float) - wanted).max() / max(np.abs(wanted).max(), 1e-3)
        if not error <= TOLERANCE:
            return f"an output is off by {error:.2g} of its range"
    return None


def has_float16(entry):
    return ".fp16" in entry["file"] or ".half" in entry["file"]


def try_entry(entry, folder):
    """Yields the way of each conversion, its columns, and the details."""
    source = shared.CORPUS / entry["file"]
    samples = [shared.inputs_for(entry, shapes) for shapes in entry["input_shapes"][:2]]
    runs = [(inputs, runtime.run(source, inputs, optimize=False)) for inputs in samples]

    def first_fault(path):
        return next(filter(None, (fault_of(path, *run) for run in runs)), None)

    run_script("float16", "float16", folder / "whole", source)
    rest = None
    for converted in sorted((folder / "whole/0").iterdir()):
        columns = ["converted"] + ["right untreated"] * (first_fault(converted) is None)
        result = run_tool(converted, "-o", folder / "fixed.onnx", "-q")
        fault = first_fault(folder / "fixed.onnx") if result.status == 0 else result.stdout
        if fault is None:
            yield converted.stem, [*columns, "right after"], ""
            continue
        # Whether another operator is the cause shows once no Resize is left.
        if rest is None:
            rest = whole_models.without_resize(source, samples[0], folder / "rest.onnx")
            run_script("float16", "float16", folder / "rest", folder / "rest.onnx")
        twin = folder / "rest/0" / converted.name
        other = fault_of(twin, *rest) if twin.exists() and result.status == 0 else None
        if other is None and result.status == 0 and onnx.load(source).functions:
            other = function_fault(source, converted.name, folder, first_fault)
        details = f"{fault}{result.stderr}; without any Resize: {other}"
        yield converted.stem, [*columns, "other operators" if other else "failing"], details


def function_fault(source, way, folder, first_fault):
    """The converters do not enter local functions."""
    if not (folder / "inlined").exists():
        onnx.save(onnx.inliner.inline_local_functions(onnx.load(source)), folder / "inlined.onnx")
        run_script("float16", "float16", folder / "inlined", folder / "inlined.onnx")
    result = run_tool(folder / "inlined/0" / way, "-o", folder / "fixed.onnx")
    is_right = result.status == 0 and first_fault(folder / "fixed.onnx") is None
    return "with its functions inlined first, the result is right" if is_right else None


def sweep(folder):
    """Returns the counts for each converter, and what fell short."""
    counts, notes = {}, []
    for number, entry in enumerate(whole_models.entries()):
        if has_float16(entry):
            continue
        for way, columns, details in try_entry(entry, folder / str(number)):
            counts.setdefault(way.split(",")[0], Counter()).update(columns)
            if details:
                notes.append(f"{columns[-1]}: {entry['file']}, {way}: {details}")
    return counts, notes
