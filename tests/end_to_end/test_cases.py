import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from tests.conformance.backends import backend_named
from tests.support import runtime, shared
from tests.support.worker import Worker


def operators_in(body):
    for node in body.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from operators_in(attribute.g)


def outputs_on(backend, model, inputs):
    if backend in ("ort", "ort-plain"):
        return runtime.run(model, inputs, optimize=backend == "ort")
    if backend == "reference":
        return ReferenceEvaluator(str(model)).run(None, inputs)
    adapter = "qnn_htp" if backend == "qnn-htp" else backend.split("-")[0]
    with Worker(shared.ENVIRONMENTS.get(backend, backend), adapter) as worker:
        worker.default_settings = backend == "openvino-bf16"
        return worker.run(model, inputs)


def assert_right_on(backend, fixed, model, tolerance):
    data_sets = shared.data_sets(model)
    assert data_sets
    for data_set in data_sets:
        inputs, outputs = shared.stored_data(model, data_set)
        for actual, expected in zip(outputs_on(backend, fixed, inputs), outputs, strict=True):
            where = f"{data_set} on {backend}"
            if backend == "litert":
                actual = backend_named("litert-2.6").laid_out(actual, expected)
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), where
            largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
            np.testing.assert_allclose(
                actual, expected, rtol=0, atol=tolerance * largest, err_msg=where
            )


@pytest.mark.parametrize("case", shared.cases(lambda case: True))
def test_case_ends_in_its_status_and_gives_its_output(case, fix):
    model = shared.CASES / case["case"] / "model.onnx"
    result, fixed = fix(model, *case["flags"], status=case["exit_status"])
    if case["exit_status"] == 1:
        assert "error[" in result.stdout
    else:
        assert_right_on(case["run_on"], fixed, model, case["tolerance"])


@pytest.mark.parametrize("case", shared.more_cases("proof", "dynamic", "exporters", "targets"))
def test_case_is_right_also_where_a_fault_remains(case, fix):
    model = shared.MORE_CASES / case["case"] / "model.onnx"
    result, fixed = fix(model, *case["flags"], status=None)
    assert result.status in case["exit_statuses"], result.stdout
    written = onnx.load(fixed)
    for body in [written.graph, *written.functions]:
        assert not set(case["lacks"]) & set(operators_in(body))

    backend = case["run_on"]
    if backend == "tensorrt-builds":
        inputs = runtime.noise(onnx.load(model))
        (built,) = outputs_on("tensorrt", fixed, inputs)
        assert built.shape == runtime.run(fixed, inputs)[0].shape
        return
    if result.status == 1:
        inputs, _ = shared.stored_data(model)
        runs = runtime.try_run(fixed, inputs, optimize=False) is not None
        backend = "ort-plain" if runs else "reference"
    assert_right_on(backend, fixed, model, case["tolerance"])
