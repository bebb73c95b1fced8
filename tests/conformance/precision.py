"""The corpus's dynamic models at a real size, after the tool and then in lower precision."""

import json
from collections import Counter, defaultdict

import numpy as np
import onnx

from tests.conformance.backend_map import table_row
from tests.conformance.converters import has_float16
from tests.support import next_tools, runtime, shared
from tests.support.tool import run_tool
from tests.support.worker import Refused, Worker

IMAGE = [540, 960]
OTHER_IMAGE = [224, 224]
BFLOAT16 = "bfloat16 (simulated)"
NO_RESIZE = ("--target", "no-resize")
# The tool's options, and the later step. The quantizer is calibrated at the size at which the model
# then runs, or at the size of an ImageNet image.
RUNS = [
    (("--target", "openvino"), BFLOAT16),
    (("--target", "openvino", "--faster"), BFLOAT16),
    (NO_RESIZE, "quantizer"),
    (NO_RESIZE, "quantizer, calibrated at another size"),
    (NO_RESIZE, "float16 (onnxruntime)"),
    (NO_RESIZE, "float16 (onnxconverter-common)"),
]
COLUMNS = ("about as good", "the original fails too", "reported", "worse")
HEADER = table_row("Options", "Then", *COLUMNS) + "\n|---|---" + "|--:" * len(COLUMNS) + "|"


def entries():
    return [
        entry
        for entry in json.loads((shared.CORPUS / "manifest.json").read_text())
        if len(entry.get("input_shapes", [])) > 1
        and entry["ort_1_26"] == "runs"
        and entry["resize_nodes"]
        and "float_source" not in entry
        and not has_float16(entry)
    ]


def run_at(entry, image):
    """The inputs and the outputs at this size, if the model takes it, or else at a listed one."""
    source = shared.CORPUS / entry["file"]
    listed = entry["input_shapes"][-1]
    large = {name: [1, s[1], *image] if len(s) == 4 else s for name, s in listed.items()}
    for shapes in (large, listed):
        inputs = shared.inputs_for(entry, shapes)
        if (outputs := runtime.try_run(source, inputs, optimize=False)) is not None:
            return inputs, outputs
    raise RuntimeError(f"{source} does not run")


def try_entry(worker, entry):
    """Yields the column for each of RUNS, and the errors of the original and of the result."""
    source = shared.CORPUS / entry["file"]
    inputs, expected = run_at(entry, IMAGE)
    small, _ = run_at(entry, OTHER_IMAGE)

    def error_after(step, path):
        tool = next_tools.LOWERING[step.split(",")[0]]
        later = worker.folder / "later.onnx"
        try:
            next_tools.apply(tool, path, later, small if "," in step else inputs)
        except Exception:
            return np.inf
        try:
            return next_tools.error_of(worker.run(later, inputs), expected)
        except Refused:
            return np.inf

    errors = {}
    for options, step in RUNS:
        fixed = worker.folder / "fixed.onnx"
        result = run_tool(source, "-o", fixed, *options)
        # With a scale that is an input, the finding tells users to keep the nodes in float32.
        if result.status == 1 or "its coordinates are float32" in result.stdout:
            yield "reported", None, None
            continue
        before = errors[step] = errors.get(step) or error_after(step, source)
        is_same = onnx.load(fixed) == onnx.load(source)
        after = before if is_same else error_after(step, fixed)
        column = "about as good" if next_tools.is_about_as_good(after, before) else "worse"
        yield "the original fails too" if after == before == np.inf else column, before, after


def sweep(wanted=lambda entry: True):
    """Returns the counts for each of RUNS, and the models that are worse."""
    counts, failures = defaultdict(Counter), []
    # Some converted models crash ONNX Runtime.
    with Worker("test", "ort") as worker:
        for entry in filter(wanted, entries()):
            for run, (column, before, after) in zip(RUNS, try_entry(worker, entry), strict=True):
                counts[run][column] += 1
                if column == "worse":
                    failures.append(f"{entry['file']}, {run}: off by {after:.3g}, not {before:.3g}")
    return counts, failures
