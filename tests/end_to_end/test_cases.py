import numpy as np
import pytest

from tests.support import runtime, shared
from tests.support.worker import Worker


@pytest.mark.parametrize("case", shared.cases(lambda case: True))
def test_case_ends_in_its_status_and_gives_its_output(case, fix):
    model = shared.CASES / case["case"] / "model.onnx"
    result, fixed = fix(model, *case["flags"], status=case["exit_status"])
    if case["exit_status"] == 1:
        assert "error[" in result.stdout
        return
    inputs, (expected,) = shared.stored_data(model)
    if case["run_on"] == "ort":
        (actual,) = runtime.run(fixed, inputs)
    else:
        with Worker(case["run_on"], case["run_on"].split("-")[0]) as backend:
            (actual,) = backend.run(fixed, inputs)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if case["tolerance"] == 0:
        np.testing.assert_array_equal(actual, expected)
    else:
        np.testing.assert_allclose(
            actual, expected, rtol=0, atol=case["tolerance"] * np.abs(expected).max()
        )
