"""The corpus's float32 models, after each real float16 converter and then the tool."""

from collections import Counter

import numpy as np
import onnx

from tests.conformance import whole_models
from tests.conformance.backend_map import table_row
from tests.conformance.exporters import run_script
from tests.support import runtime, shared
from tests.support.tool import run_tool
from tests.support.worker import Refused, Worker

# Of each output's range. Float16 keeps three digits, and a network rounds many times.
TOLERANCE = 2e-2
COLUMNS = ("converted", "right untreated", "right after", "other operators", "failing")
HEADER = table_row("Converter", *COLUMNS) + "\n|---" + "|--:" * len(COLUMNS) + "|"


def fault_of(worker, path, inputs, expected):
    """Why the model is not as near to the float32 one as float16 allows; None if it is."""
    types = {each.name: each.type.tensor_type.elem_type for each in onnx.load(path).graph.input}
    given = {
        name: array.astype(onnx.helper.tensor_dtype_to_np_dtype(types[name]))
        for name, array in inputs.items()
    }
    try:
        actual = worker.run(path, given)
    except Refused as error:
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


def try_entry(worker, entry, folder):
    """Yields the way of each conversion, its columns, and the details."""
    source = shared.CORPUS / entry["file"]
    samples = [shared.inputs_for(entry, shapes) for shapes in entry["input_shapes"][:2]]
    runs = [(inputs, runtime.run(source, inputs, optimize=False)) for inputs in samples]

    def first_fault(path):
        return next(filter(None, (fault_of(worker, path, *run) for run in runs)), None)

    run_script("test", "float16", folder / "whole", source)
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
            run_script("test", "float16", folder / "rest", folder / "rest.onnx")
        twin = folder / "rest/0" / converted.name
        is_ours = result.status != 0 or "Resize" in fault or "Upsample" in fault
        other = fault_of(worker, twin, *rest) if twin.exists() and not is_ours else None
        details = f"{fault}{result.stderr}; without any Resize: {other}"
        yield converted.stem, [*columns, "other operators" if other else "failing"], details


def sweep(folder):
    """Returns the counts for each converter, and what fell short."""
    counts, notes = {}, []
    entries = [entry for entry in whole_models.entries() if not has_float16(entry)]
    # Some converted models crash ONNX Runtime.
    with Worker("test", "ort") as worker:
        for number, entry in enumerate(entries):
            for way, columns, details in try_entry(worker, entry, folder / str(number)):
                counts.setdefault(way.split(",")[0], Counter()).update(columns)
                if details:
                    notes.append(f"{columns[-1]}: {entry['file']}, {way}: {details}")
    return counts, notes
