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
        outputs = zip(
            before.run(None, inputs),
            after.run(None, inputs),
            optimized.run(None, inputs),
            strict=True,
        )
        for expected, actual, fast in outputs:
            np.testing.assert_array_equal(actual, expected)
            assert fast.shape == expected.shape


@pytest.mark.parametrize("entry", corpus(lambda entry: runs(entry) and "input_values" not in entry))
def test_model_pinned_and_without_resize_gives_the_same_outputs(entry, fix):
    original = CORPUS / entry["file"]
    shapes = entry["input_shapes"][-1]
    pins = [
        word
        for name, shape in shapes.items()
        for word in ("--input-shape", f"{name}:{','.join(map(str, shape))}")
    ]
    _, fixed = fix(original, "--target", "no-resize", *pins)
    assert not operators(fixed) & {"Resize", "Upsample"}
    assert_same_outputs(entry, original, fixed, shared.inputs_for(entry, shapes))


def assert_same_outputs(entry, original, fixed, inputs):
    if any(operator.endswith("QuantizeLinear") for operator in operators(original)):
        assert_each_resize_agrees(original, fixed, inputs)
        return
    before, after = (runtime.run(path, inputs, optimize=False) for path in (original, fixed))
    # A few steps of float16, through the layers that follow.
    share = 5e-3 if "fp16" in entry["file"] or ".half." in entry["file"] else 1e-4
    for expected, actual in zip(before, after, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max())


@pytest.mark.parametrize("entry", corpus(lambda entry: runs(entry) or is_damaged(entry)))
def test_model_unpinned_and_without_resize_gives_the_same_outputs(entry, fix, tmp_path):
    """Against the generic result, which other tests hold to the original or the restored one."""
    _, generic = fix(CORPUS / entry["file"], "--qdq", "keep")
    generic = generic.rename(tmp_path / "generic.onnx")
    _, fixed = fix(CORPUS / entry["file"], "--target", "no-resize")
    assert not operators(fixed) & {"Resize", "Upsample"}
    assert dimension_names(fixed) == dimension_names(CORPUS / entry["file"])
    for shapes in entry["input_shapes"]:
        assert_same_outputs(entry, generic, fixed, shared.inputs_for(entry, shapes))


def dimension_names(path):
    graph = onnx.load(path).graph
    return {
        (value.name, axis): dimension.dim_param
        for value in [*graph.input, *graph.output]
        for axis, dimension in enumerate(value.type.tensor_type.shape.dim)
        if dimension.dim_param
    }


def values_of(path, names, inputs):
    model = onnx.load(path)
    model.graph.ClearField("output")
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return runtime.run(model, inputs, optimize=False)


def assert_each_resize_agrees(original, fixed, inputs):
    """In a quantized model a last bit flips a step, which later layers magnify. So each original
    node is run by itself, on what reaches its replacement."""
    model = onnx.load(original)
    for node in (node for node in model.graph.node if node.op_type == "Resize"):
        data, actual = values_of(fixed, [node.input[0], node.output[0]], inputs)
        names = [name for name in node.input[1:] if name]
        given = dict(
            zip([node.input[0], *names], [data, *values_of(original, names, inputs)], strict=True)
        )
        stored = [onnx.numpy_helper.from_array(value, name) for name, value in given.items()]
        if np.issubdtype(data.dtype, np.integer):
            # ONNX Runtime truncates where the specification's reference rounds.
            stored[0].CopyFrom(onnx.numpy_helper.from_array(data.astype(np.float32), node.input[0]))
            np.testing.assert_allclose(actual, alone(model, node, stored), rtol=0, atol=0.501)
        else:
            expected = alone(model, node, stored)
            np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5 * np.abs(expected).max())


def alone(model, node, stored):
    graph = onnx.helper.make_graph(
        [node], "alone", [], [onnx.ValueInfoProto(name=node.output[0])], stored
    )
    single = onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=9)
    return runtime.run(single, {}, optimize=False)[0]


def with_the_scales_of(source, path):
    """The quantized model, with each Resize given the scales that it has in the float model."""
    model, floats = onnx.load(path), onnx.load(source)
    names = {node.name: node.input[2] for node in floats.graph.node if node.op_type == "Resize"}
    constants = {
        node.output[0]: node.attribute[0].t
        for node in floats.graph.node
        if node.op_type == "Constant"
    }
    for node in (node for node in model.graph.node if node.op_type == "Resize"):
        node.input[2] = node.name + "/float_scales"
        model.graph.initializer.append(constants[names[node.name]])
        model.graph.initializer[-1].name = node.input[2]
    return model


@pytest.mark.parametrize("entry", corpus(is_damaged))
def test_damaged_model_runs_and_is_right(entry, fix):
    damaged, source = CORPUS / entry["file"], CORPUS / entry["float_source"]
    result, fixed = fix(damaged)
    assert {"quantized-scales", "invalid-size"} & set(result.rules)
    right = with_the_scales_of(source, damaged) if ".qnn_" in entry["file"] else onnx.load(source)
    for shapes in entry["input_shapes"]:
        inputs = shared.inputs_for(entry, shapes)
        (expected,) = runtime.run(
            right, {right.graph.input[0].name: next(iter(inputs.values()))}, optimize=False
        )
        np.testing.assert_array_equal(runtime.run(fixed, inputs, optimize=False)[0], expected)
        assert runtime.run(fixed, inputs)[0].shape == expected.shape


@pytest.mark.parametrize(
    "entry", corpus(lambda entry: entry["ort_1_26"] != "runs" and not is_damaged(entry))
)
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
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(inputs.pop(value.name), value.name)
        )
        model.graph.input.remove(value)
    if "downsample_scales" in entry["file"] and "align_corners" in entry["file"]:
        # The product is fractional, and there we follow ONNX Runtime, not the reference.
        (expected,) = runtime.run(model, inputs)
    _, fixed = fix(model, "--target", "no-resize")
    assert not operators(fixed) & {"Resize", "Upsample"}
    np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, rtol=1e-5, atol=1e-5)
