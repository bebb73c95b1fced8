"""Models that release 0.1.0 made worse. They are skipped where ../shared is absent."""

import subprocess

import numpy as np
import onnx
import pytest

from tests.end_to_end.test_cases import assert_right_on, operators_in
from tests.property.batch import with_free_batch
from tests.property.scope import bodies_of
from tests.support import next_tools, runtime, shared
from tests.support.tool import BINARY, SHARED, run_tool

HARM_CASES = SHARED / "harm-cases"
GRAPHS = HARM_CASES / "graphs"

needs_graphs = pytest.mark.skipif(not GRAPHS.is_dir(), reason="../shared/harm-cases is absent")


def free_batch(model, _inputs):
    return with_free_batch(model, [value.name for value in model.graph.input])


# What a user does to the fixed model before it runs, by the name in a case's field `then`.
LATER_STEPS = {
    "free_batch": free_batch,
    "quantize": next_tools.quantized,
    "float16": next_tools.float16_by_onnxruntime,
}


@pytest.mark.parametrize("case", shared.parameters(HARM_CASES / "cases.json", "case"))
def test_case_gives_its_outputs(case, fix, tmp_path):
    model = HARM_CASES / case["case"] / "model.onnx"
    result, fixed = fix(model, *case["flags"], status=None)
    assert result.status in case["exit_statuses"], result.stdout
    written = onnx.load(fixed)
    for body in [written.graph, *written.functions]:
        assert not set(case["lacks"]) & set(operators_in(body))
    assert names_in(written) == names_in(onnx.load(model))

    inputs, _ = shared.stored_data(model)
    later = tmp_path / "later.onnx"
    if "then" in case:
        fixed = next_tools.apply(LATER_STEPS[case["then"]], fixed, later, inputs)
    backend = case["run_on"] if result.status == 0 else "ort-plain"
    assert_right_on(backend, fixed, model, case["tolerance"])
    if backend == "openvino-bf16":
        # OpenVINO has that precision only on some processors.
        next_tools.apply(next_tools.rounded_to_bfloat16, fixed, later, inputs)
        assert_right_on("ort-plain", later, model, case["tolerance"])


@needs_graphs
def test_axes_that_leave_out_a_dynamic_batch_are_a_fault_for_tensorrt(fix):
    model = GRAPHS / "axes-dynamic-batch.onnx"
    assert run_tool("--check", model, "--target", "tensorrt").status == 1
    fix(model, "--target", "tensorrt")


def names_in(model):
    return [[value.name for value in values] for values in (model.graph.input, model.graph.output)]


@needs_graphs
def test_nested_functions_do_not_take_exponential_time():
    """The check takes under a second, and the limit leaves room for a busy machine."""
    command = [BINARY, "--check", GRAPHS / "nested-functions.onnx"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=30)
    assert done.returncode in (0, 1), done.stdout + done.stderr


def assert_same_outputs(fixed, reference, share):
    """The result must also load and run with ONNX Runtime's optimizer on."""
    inputs = runtime.noise(reference)
    outputs = zip(
        runtime.run(reference, inputs, optimize=False),
        runtime.run(fixed, inputs, optimize=False),
        runtime.run(fixed, inputs),
        strict=True,
    )
    for expected, actual, optimized in outputs:
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        assert optimized.shape == expected.shape
        np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max())


def with_the_formula_in(model, output):
    """ONNX Runtime copies the axis that this nearest node scales from 9 to 9 by 1.1. The formula
    reads input floor(i / 1.1), and so does the Gather that takes the node's place."""
    indices = np.floor(np.arange(9) / 1.1).astype(np.int64)
    model.graph.initializer.append(onnx.numpy_helper.from_array(indices, "formula"))
    (node,) = (node for body in bodies_of(model) for node in body.node if output in node.output)
    node.CopyFrom(onnx.helper.make_node("Gather", [node.input[0], "formula"], [output], axis=2))
    return model


@needs_graphs
def test_function_called_on_the_result_of_an_if_keeps_its_outputs(fix):
    model = GRAPHS / "if-then-function.onnx"
    result, fixed = fix(model, "--target", "ncnn", "--format", "json", status=None)
    reference = onnx.load(model)
    if any(
        finding["fixed"]
        and finding["fix"]["kind"] == "repair"
        and (finding["node"] or {}).get("output") == "resize30"
        for finding in result.json["models"][0]["findings"]
    ):
        reference = with_the_formula_in(reference, "resize30")
    # The data is float16, and is interpolated.
    assert_same_outputs(fixed, reference, share=2e-3)


@needs_graphs
def test_old_if_with_branches_of_different_shapes_still_loads(fix):
    model = GRAPHS / "unlike-branches.onnx"
    _, fixed = fix(model, "--target", "ort-cpu", status=None)
    assert_same_outputs(fixed, onnx.load(model), share=1e-4)
