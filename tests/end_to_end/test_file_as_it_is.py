"""--check judges the file as it is: a fault must not hide behind a fix that only tidies."""

from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
import onnxruntime as ort
import pytest

from tests.conformance.backends import BACKENDS
from tests.support import providers, runtime
from tests.support.slow import is_slow, slow
from tests.support.spellings import INPUT, LINEAR, NEAREST, SPELLINGS
from tests.support.text_models import image, model_text
from tests.support.tool import run_tool
from tests.support.worker import Refused, Worker

RUNNING = {
    backend.name: backend
    for backend in BACKENDS
    if backend.quantization is None and backend.name != "no-resize"
}


def statuses(folder, target, *flags):
    report = run_tool(folder, "--target", target, "--format", "json", *flags).json
    return {Path(model["path"]).stem: model["exit_status"] for model in report["models"]}


def check_and_write(folder, kernel, target):
    """For each spelling: its name, its file, the status of --check, and the written file, or None
    if a fault remains."""
    before, after = folder / "before", folder / "after"
    before.mkdir()
    for index, spelling in enumerate(SPELLINGS.values()):
        onnx.save(spelling.model(kernel), before / f"{index}.onnx")
    checked = statuses(before, target, "--check")
    written = statuses(before, target, "--output-dir", after)
    assert {*checked.values(), *written.values()} <= {0, 1}
    for index, name in enumerate(SPELLINGS):
        fixed = after / f"{index}.onnx" if written[str(index)] == 0 else None
        yield name, before / f"{index}.onnx", checked[str(index)], fixed


def failure_of(worker, backend, path, expected):
    # Most backends cannot load a local function, whatever is in it.
    if (model := onnx.load(path)).functions:
        onnx.save(onnx.inliner.inline_local_functions(model), path)
    try:
        output = worker.run(path, {"x": INPUT})[0]
    except Refused as error:
        return str(error)
    if not backend.computes:
        return None
    output = backend.laid_out(output, expected)
    if output.shape != expected.shape or np.abs(output - expected).max() > backend.tolerance:
        return "the output is wrong"
    return None


def is_slow_backend(backend):
    return is_slow(backend.environment) or backend.worker in ("directml", "xnnpack")


@pytest.mark.parametrize(
    "name", [slow(name) if is_slow_backend(each) else name for name, each in RUNNING.items()]
)
def test_check_fails_where_the_backend_does(name, tmp_path):
    backend = RUNNING[name]
    kernel = LINEAR if backend.worker == "xnnpack" else NEAREST
    (expected,) = runtime.run(SPELLINGS["scales"].model(kernel), {"x": INPUT})
    missed, broken, working = {}, {}, 0
    with Worker(backend.environment, backend.worker) as worker:
        for title, original, status, fixed in check_and_write(tmp_path, kernel, backend.target):
            spelling = SPELLINGS[title]
            # ONNX Runtime keeps arithmetic on shapes off a GPU on purpose. XNNPACK is itself the
            # CPU, so it is no fault that a node stays there for as long as callers can feed it.
            is_gpu, is_fed = backend.worker in ("directml", "webgpu"), bool(spelling.inputs)
            worker.cpu_fallback = (is_gpu and (is_fed or spelling.batch != "1")) or (
                backend.worker == "xnnpack" and is_fed
            )
            if status == 0 and (failure := failure_of(worker, backend, original, expected)):
                missed[title] = failure
            if fixed and (failure := failure_of(worker, backend, fixed, expected)):
                broken[title] = failure
            working += fixed is not None
    assert (missed, broken) == ({}, {})
    # Reporting everything would pass the above.
    assert working > len(SPELLINGS) / 2


def takes_every_resize(target, path):
    """Asks the provider's list about the graph that a provider sees: ONNX Runtime has inlined its
    functions and folded its constants."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path.with_suffix(".optimized.onnx"))
    ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    nodes = providers.nodes_of(onnx.load(options.optimized_model_filepath))
    return all(providers.ACCEPTS[target](view) for _, view in nodes if view.op == "Resize")


@pytest.mark.parametrize("target", providers.ACCEPTS)
def test_check_fails_where_a_provider_that_cannot_run_here_would(target, tmp_path):
    missed, broken, working = [], [], 0
    for title, original, status, fixed in check_and_write(tmp_path, NEAREST, target):
        if status == 0 and not takes_every_resize(target, original):
            missed.append(title)
        if fixed and not takes_every_resize(target, fixed):
            broken.append(title)
        working += fixed is not None
    assert (missed, broken) == ([], [])
    assert working > len(SPELLINGS) / 2


@pytest.mark.slow
def test_int8_stays_a_resize_that_tensorrt_builds(fix):
    body = f'y = Resize<{NEAREST}>(x, "", s)'
    text = model_text("int8[1,3,4,6] x", body, "float[4] s = {1, 1, 2, 2}", "int8[1,3,8,12]")
    _, fixed = fix(text, "--target", "tensorrt")
    assert [node.op_type for node in onnx.load(fixed).graph.node] == ["Resize"]
    with Worker("tensorrt", "tensorrt") as worker:
        assert worker.run(fixed, {"x": INPUT.astype(np.int8)})[0].shape == (1, 3, 8, 12)


def quantized(source, name):
    return f"{name}_q = QuantizeLinear({source}, k, z) {name} = DequantizeLinear({name}_q, k, z) "


def convolved(source, name):
    conv = f"{name}_w = DequantizeLinear(w, k, z) {name}_c = Conv({name}_i, {name}_w) "
    return quantized(source, f"{name}_i") + conv + quantized(f"{name}_c", name)


POOL = "p = MaxPool<kernel_shape = [1, 1]>(c) "
TO_NCHW = "a = Transpose<perm = [0, 3, 1, 2]>(b) "
TO_NHWC = "y = Transpose<perm = [0, 2, 3, 1]>(r)"
# What makes `a` from x, and y from `r`.
NEIGHBOURS = {
    "two Convs": (convolved("x", "a"), convolved("r", "y")),
    "a pool between": (convolved("x", "c") + POOL + quantized("p", "a"), convolved("r", "y")),
    "two Transposes": (quantized("x", "b") + TO_NCHW, TO_NHWC),
    "Conv and Transpose": (convolved("x", "a"), TO_NHWC),
    "Transpose and Conv": (quantized("x", "b") + TO_NCHW, convolved("r", "y")),
    # The quantizer has put Q/DQ into the arithmetic on shapes, which hides the dimensions.
    "a quantized shape": (
        quantized("side", "f")
        + "n = Cast<to = 7>(f) d = Concat<axis = 0>(one, n, four) b = Reshape(x, d) "
        + TO_NCHW,
        TO_NHWC,
    ),
}


@pytest.mark.parametrize("neighbours", NEIGHBOURS)
def test_quantized_cubic_that_the_optimizer_makes_nhwc(neighbours, fix):
    before, after = NEIGHBOURS[neighbours]
    constants = f"""int64[4] t = {{1, 4, 3, 2}}, float k = {{0.03125}}, uint8 z = {{0}},
        uint8[4,4,1,1] w = {{{", ".join(map(str, range(16)))}}}, float[2] root = {{16, 16}},
        int64[1] one = {{1}}, int64[1] four = {{4}}"""
    body = f'side = Sqrt(root) {before} r = Resize<mode = "cubic">(a, "", "", t) {after}'
    model = onnx.parser.parse_model(model_text("float[1,4,4,4] x", body, constants))
    inputs = {"x": image(1, 4, 4, 4)}
    assert runtime.try_run(model, inputs) is None
    result, fixed = fix(model)
    assert "target-refuses" in result.rules
    (expected,) = runtime.run(model, inputs, optimize=False)
    # An integer Conv may round the other way, by one quantization step.
    np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, atol=0.03125)
