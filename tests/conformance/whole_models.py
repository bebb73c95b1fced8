"""The corpus's whole models, on a backend."""

import json
from collections import Counter

import numpy as np
import onnx
import onnx.inliner

from tests.support import runtime, shared
from tests.support.tool import run_tool
from tests.support.worker import Refused, Worker

FOLDERS = ("exported/", "public/yunet/", "public/openseeface/", "public/nanodet/")


def entries():
    """The float models that ONNX Runtime runs, which is what gives the right answer."""
    manifest = json.loads((shared.CORPUS / "manifest.json").read_text())
    return [
        entry
        for entry in manifest
        if entry["file"].startswith(FOLDERS)
        and entry["ort_1_26"] == "runs"
        and entry["resize_nodes"]
        and "float_source" not in entry
    ]


def error_of(backend, worker, path, inputs, expected):
    """The largest error of any output as a share of its range, or the refusal."""
    try:
        actual = worker.run(path, inputs)
    except Refused as error:
        return " ".join(str(error).split("Stack backtrace")[0].split())[-160:]

    def nearest(wanted):
        # Backends list the outputs in their own order.
        laid_out = (backend.laid_out(each, wanted) for each in actual)
        errors = [np.abs(each - wanted).max() for each in laid_out if each.shape == wanted.shape]
        # ONNX Runtime's own Sigmoid is off by 1e-7, which is much of a score that is all but 0.
        scale = max(float(np.abs(wanted).max()), 1e-3)
        return min(np.nan_to_num(errors, nan=np.inf), default=np.inf) / scale

    if not backend.computes:
        # It gives the outputs' shapes, or a scalar where it does not know them.
        shapes = {each.shape for each in actual}
        return 0 if () in shapes or all(each.shape in shapes for each in expected) else np.inf
    return max(map(nearest, expected))


def without_resize(path, inputs, result):
    """Writes the model with each Resize's output as an input instead, and returns those inputs."""
    model = onnx.inliner.inline_local_functions(onnx.load(path))
    resizes = [node for node in model.graph.node if node.op_type in ("Resize", "Upsample")]
    outputs = [value.name for value in model.graph.output]
    made = [node.output[0] for node in resizes]
    # What fed them becomes an output, so that the layers before them still run.
    fed = [node.input[0] for node in resizes if node.input[0] not in [*inputs, *made, *outputs]]
    model.graph.ClearField("output")
    model.graph.output.extend(
        onnx.ValueInfoProto(name=name) for name in dict.fromkeys(outputs + fed + made)
    )
    values = dict(
        zip(
            [value.name for value in model.graph.output],
            runtime.run(model, inputs, optimize=False),
            strict=True,
        )
    )

    def record(name):
        element = onnx.helper.np_dtype_to_tensor_dtype(values[name].dtype)
        return onnx.helper.make_tensor_value_info(name, element, values[name].shape)

    kept = [name for name in dict.fromkeys(outputs + fed) if name not in made]
    model.graph.ClearField("output")
    model.graph.output.extend(map(record, kept))
    for node in resizes:
        model.graph.node.remove(node)
    needed, live = set(kept), []
    for node in reversed(model.graph.node):
        if needed & set(node.output):
            live.insert(0, node)
            needed |= set(node.input)
    cut = {name: values[name] for name in made if name in needed}
    model.graph.input.extend(map(record, cut))
    model.graph.ClearField("node")
    model.graph.node.extend(live)
    # What only a Resize read must not be left to fail in its place.
    unread = {name for node in resizes for name in node.input[1:]} - needed
    for values_of in (model.graph.initializer, model.graph.input):
        for value in [each for each in values_of if each.name in unread - set(inputs)]:
            values_of.remove(value)
    onnx.save(model, result)
    return inputs | cut, [values[name] for name in kept]


def try_model(backend, worker, entry):
    """Returns what became of the model, and the details."""
    source = shared.CORPUS / entry["file"]
    shapes = entry["input_shapes"][0]
    pins = [f"--input-shape={name}:{','.join(map(str, shape))}" for name, shape in shapes.items()]
    inputs = shared.inputs_for(entry, shapes)
    fixed = worker.folder / "fixed.onnx"
    result = run_tool(source, "-o", fixed, "--target", backend.bare_target, "-q", *pins)
    if result.status != 0:
        return "reported" if result.status == 1 else "failing", result.stdout + result.stderr

    def fails(path, given, expected):
        error = error_of(backend, worker, path, given, expected)
        half = any(each.dtype == np.float16 for each in expected)
        return (
            error
            if isinstance(error, str) or error > 10 * max(backend.tolerance, 4e-3 * half)
            else None
        )

    expected = runtime.run(source, inputs, optimize=False)
    if (error := fails(fixed, inputs, expected)) is None:
        return "right", ""
    if (model := onnx.load(fixed)).functions:
        onnx.save(onnx.inliner.inline_local_functions(model), fixed)
        if fails(fixed, inputs, expected) is None:
            return "other operators", "it has no local functions; inlined, the result is right"
    # The backend has other faults too. Whether they are the cause shows once no Resize is left.
    run_tool(source, "-o", worker.folder / "pinned.onnx", *pins)
    rest = worker.folder / "rest.onnx"
    if (
        other := fails(rest, *without_resize(worker.folder / "pinned.onnx", inputs, rest))
    ) is not None:
        return "other operators", f"{error}; without any Resize: {other}"
    return "failing", str(error)


def run_whole_models(backend):
    counts, notes = Counter(), []
    with Worker(backend.environment, backend.worker) as worker:
        worker.cpu_fallback = backend.worker in ("webgpu", "directml", "xnnpack")
        for entry in entries():
            outcome, details = try_model(backend, worker, entry)
            counts[outcome] += 1
            if outcome != "right":
                notes.append(f"{outcome}: {entry['file']}: {details}")
    return counts, notes
