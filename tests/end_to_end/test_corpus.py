import numpy as np
import onnx
import pytest

from tests.support import runtime, shared
from tests.support.shared import CORPUS, corpus


def is_node_test(entry):
    return entry["file"].startswith("onnx-node/")


def runs(entry):
    return entry["ort_1_26"] == "runs" and not is_node_test(entry)


def is_damaged(entry):
    return ".qnn_" in entry["file"] or ".qonnx030" in entry["file"]


def operators(path):
    model = onnx.load(path)

    def walk(nodes):
        for node in nodes:
            yield node.op_type if not node.domain else f"{node.domain}.{node.op_type}"
            for attribute in node.attribute:
                yield from walk(attribute.g.node)

    return {op for body in [model.graph, *model.functions] for op in walk(body.node)}


@pytest.mark.parametrize("entry", corpus(runs))
def test_model_that_ran_gives_the_same_bits(entry, fix):
    original = CORPUS / entry["file"]
    _, fixed = fix(original)
    before, after = (runtime.session_of(path, optimize=False) for path in (original, fixed))
    optimized = runtime.session_of(fixed)
    for shapes in entry["input_shapes"]:
        inputs = shared.inputs_for(entry, shapes)
        outputs = zip(before.run(None, inputs), after.run(None, inputs), optimized.run(None, inputs), strict=True)
        for expected, actual, fast in outputs:
            np.testing.assert_array_equal(actual, expected)
            assert fast.shape == expected.shape


@pytest.mark.parametrize("entry", corpus(lambda entry: runs(entry) and "input_values" not in entry))
def test_model_pinned_and_without_resize_gives_the_same_outputs(entry, fix):
    original = CORPUS / entry["file"]
    shapes = entry["input_shapes"][-1]
    pins = [word for name, shape in shapes.items() for word in ("--input-shape", f"{name}:{','.join(map(str, shape))}")]
    _, fixed = fix(original, "--target", "no-resize", *pins)
    assert not operators(fixed) & {"Resize", "Upsample"}
    inputs = shared.inputs_for(entry, shapes)
    before, after = (runtime.run(path, inputs, optimize=False) for path in (original, fixed))
    # Rounding that differs in the last bit can flip a quantized value by a step.
    coarse = any(mark in entry["file"] for mark in ("qdq", "quant", "qop", "fp16", "half"))
    for expected, actual in zip(before, after, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=(2e-2 if coarse else 1e-4) * np.abs(expected).max())


@pytest.mark.parametrize("entry", corpus(is_damaged))
def test_damaged_model_runs_and_matches_its_float_source(entry, fix):
    result, fixed = fix(CORPUS / entry["file"])
    assert {"quantized-scales", "invalid-size"} & set(result.rules)
    source = CORPUS / entry["float_source"]
    names = [value.name for value in onnx.load(source).graph.input]
    share = {"qonnx030": 1e-5, "qnn_u16": 2e-2, "qnn_u8": 0.1}[entry["file"].split(".")[1]]
    for shapes in entry["input_shapes"]:
        inputs = shared.inputs_for(entry, shapes)
        (expected,) = runtime.run(source, dict(zip(names, inputs.values(), strict=False)))
        (actual,) = runtime.run(fixed, inputs)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max())


@pytest.mark.parametrize("entry", corpus(lambda entry: entry["ort_1_26"] != "runs" and not is_damaged(entry)))
def test_invalid_model_is_repaired_or_diagnosed(entry, fix):
    result, fixed = fix(CORPUS / entry["file"], status=None)
    if result.status == 1:
        assert "error[" in result.stdout
    elif "brevitas" not in entry["ort_1_26"]:
        assert runtime.run(fixed, shared.inputs_for(entry, entry["input_shapes"][0]))[0].size > 0


@pytest.mark.parametrize("entry", corpus(is_node_test))
def test_table_agrees_with_onnx_node_test(entry, fix):
    """The parameters become constants, and the tool writes its table into the graph."""
    path = CORPUS / entry["file"]
    model = onnx.load(path)
    inputs, (expected,) = shared.stored_data(path)
    for value in list(model.graph.input)[1:]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop(value.name), value.name))
        model.graph.input.remove(value)
    if "downsample_scales" in entry["file"] and "align_corners" in entry["file"]:
        # The product is fractional, and there we follow ONNX Runtime, not the reference.
        (expected,) = runtime.run(model, inputs)
    _, fixed = fix(model, "--target", "no-resize")
    assert not operators(fixed) & {"Resize", "Upsample"}
    np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, rtol=1e-5, atol=1e-5)
