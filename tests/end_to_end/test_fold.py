"""A Resize of a constant becomes its output where the backend cannot run it."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support import runtime
from tests.support.text_models import image, model_text, operators_of
from tests.support.tool import run_tool
from tests.support.worker import Worker

# As a vision transformer resizes its position embedding.
EMBEDDING = """grid = Reshape(stored, square)
    planes = Transpose<perm = [0,3,1,2]>(grid)
    resized = Resize<mode = "cubic">(planes, , , sizes)
    y = Add(x, resized)"""


def embedding(length, stored=None):
    shape = f"1,4,{length},{length}"
    constants = f"int64[4] square = {{1,5,5,4}}, int64[4] sizes = {{{shape}}}"
    model = onnx.parser.parse_model(model_text(f"float[{shape}] x", EMBEDDING, constants))
    stored = image(1, 25, 4) if stored is None else stored
    model.graph.initializer.append(numpy_helper.from_array(stored, "stored"))
    return model


def test_folded_model_is_right_on_opencv_4(fix):
    model, inputs = embedding(8), {"x": image(1, 4, 8, 8)}
    result, fixed = fix(model, "--target", "opencv@4", "--verify")
    assert "[fold]" in result.stdout
    assert operators_of(fixed) == {"Identity", "Add"}
    with Worker("opencv-4", "opencv") as opencv:
        (y,) = opencv.run(fixed, inputs)
    np.testing.assert_allclose(y, runtime.run(model, inputs)[0], atol=1e-5)


def test_data_in_another_file_is_folded(tmp_path):
    model, inputs = embedding(8), {"x": image(1, 4, 8, 8)}
    (expected,) = runtime.run(model, inputs)
    onnx.save(model, tmp_path / "external.onnx", save_as_external_data=True, size_threshold=200)
    result = run_tool(
        tmp_path / "external.onnx", "-o", tmp_path / "o.onnx", "--target", "no-resize"
    )
    assert "[fold]" in result.stdout
    np.testing.assert_allclose(runtime.run(tmp_path / "o.onnx", inputs)[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("body", "constants"),
    [
        ("d = DequantizeLinear(q, k, z)", "float k = {0.5}, uint8 z = {3}"),
        ("d = DequantizeLinear<axis = -2>(q, k, z)", "float[2] k = {0.5, 2}, uint8[2] z = {3, 1}"),
        ('f = Cast<to = 1>(q) d = Resize<mode = "cubic">(f, , s)', "float unused = {0}"),
    ],
    ids=["dequantized", "along an axis", "resized before"],
)
def test_what_it_folds_through(body, constants, fix):
    body += ' r = Resize<mode = "linear">(d, , s) y = Add(x, r)'
    constants += ", uint8[1,2,2,2] q = {9,1,200,7,5,80,3,41}, float[4] s = {1,1,2,1.5}"
    model, inputs = (
        onnx.parser.parse_model(model_text("float[1] x", body, constants)),
        {"x": image(1)},
    )
    _, fixed = fix(model, "--target", "no-resize", "--verify")
    assert operators_of(fixed) == {"Identity", "Add"}
    np.testing.assert_allclose(
        runtime.run(fixed, inputs)[0], runtime.run(model, inputs, optimize=False)[0], atol=1e-4
    )


def test_a_backend_that_runs_it_keeps_it(fix):
    assert "Resize" in operators_of(fix(embedding(8), "--target", "ort-cpu")[1])


def with_default_input(model):
    model.graph.input.append(onnx.helper.make_tensor_value_info("stored", 1, [1, 25, 4]))
    return model


@pytest.mark.parametrize(
    "model",
    [
        embedding(1100),
        embedding(8, np.full((1, 25, 4), np.inf, np.float32)),
        with_default_input(embedding(8)),
    ],
    ids=["large", "infinite", "the caller may replace it"],
)
def test_what_is_not_folded(model, fix):
    result, fixed = fix(model, "--target", "no-resize")
    assert "[fold]" not in result.stdout
    assert "Resize" not in operators_of(fixed)
