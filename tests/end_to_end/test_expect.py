"""--expect, against what PyTorch, Pillow and OpenCV really compute."""

import re

import numpy as np
import onnx
import pytest

from tests.conformance.exporters import run_script
from tests.frameworks.libraries import LIBRARIES, SIZES
from tests.support import runtime, shared
from tests.support.text_models import image, model_text
from tests.support.tool import run_tool

PLAIN = ["nearest", "bilinear", "bicubic"]
READINGS = [f"{library}'s {mode}" for library in LIBRARIES for mode in PLAIN] + [
    "PyTorch's nearest-exact",
    *(
        f"PyTorch's {mode} with {how}"
        for mode in PLAIN[1:]
        for how in ("align_corners", "antialias")
    ),
]
X = image(1, 1, 17, 22)


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    np.save(folder / "x.npy", X)
    run_script("pytorch-2.9", "libraries", folder, "PyTorch", "Pillow")
    run_script("opencv-5", "libraries", folder, "OpenCV")
    return folder


@pytest.fixture
def expect(tmp_path):
    def run(model, inputs, expected, *flags):
        onnx.save(model, tmp_path / "model.onnx")
        for option, arrays in (("--verify-input", inputs), ("--expect", expected)):
            for name, array in arrays.items():
                path = tmp_path / f"{len(flags)}.npy"
                np.save(path, array)
                flags += (option, f"{name}={path}")
        output = tmp_path / "out.onnx"
        output.unlink(missing_ok=True)
        return run_tool(tmp_path / "model.onnx", "-o", output, *flags), output

    return run


def misspelt(mode, size, opset=13):
    body = f"""y = Resize<mode = "{mode}", coordinate_transformation_mode = "asymmetric",
        nearest_mode = "ceil">(x, "", "", n)"""
    constants = f"int64[4] n = {{1,1,{size[0]},{size[1]}}}"
    return onnx.parser.parse_model(model_text("float[1,1,17,22] x", body, constants, opset=opset))


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("reading", READINGS)
def test_reading_of_a_library_is_named_and_applied(reading, size, outputs, expect):
    mode = re.search("nearest|linear|cubic", reading)[0]
    model, expected = misspelt(mode, SIZES[size]), np.load(outputs / f"{reading} {size}.npy")
    result, _ = expect(model, {"x": X}, {"y": expected})
    assert result.status == 1 and "unexpected-output" in result.rules, result.stdout
    assert re.search(f"(shows|, or) {reading}(,| \\(|\n)", result.stdout), result.stdout
    result, fixed = expect(model, {"x": X}, {"y": expected}, "--unsafe-fixes")
    assert result.status == 0, result.stdout
    np.testing.assert_allclose(runtime.run(fixed, {"x": X})[0], expected, atol=2e-5)


@pytest.mark.slow
def test_readings_that_the_sample_cannot_tell_apart_are_all_named(outputs, expect):
    expected = np.load(outputs / "Pillow's bilinear up.npy")
    result, _ = expect(misspelt("linear", SIZES["up"]), {"x": X}, {"y": expected})
    assert "cannot tell these apart" in result.stdout and "OpenCV's bilinear" in result.stdout


def test_model_that_gives_the_output_is_left_alone(expect):
    model = misspelt("linear", SIZES["up"])
    result, _ = expect(model, {"x": X}, {"y": runtime.run(model, {"x": X})[0]})
    assert result.status == 0 and not result.rules


@pytest.mark.slow
def test_output_that_no_reading_gives_is_exit_3_with_the_closest(outputs, expect):
    expected = np.load(outputs / "Pillow's bilinear down.npy") + np.float32(0.02)
    result, fixed = expect(
        misspelt("linear", SIZES["down"]), {"x": X}, {"y": expected}, "--unsafe-fixes"
    )
    assert result.status == 3 and not fixed.exists()
    assert re.search("the closest is .*(antialias|Pillow)", result.stdout), result.stdout


@pytest.mark.parametrize(
    ("name", "array", "words"),
    [
        ("y", image(1, 1, 9, 7), "float32 [1,1,9,7], but output 'y' is float32 [1,1,7,9]"),
        ("y", np.zeros([1, 1, 7, 9], np.uint8), "uint8 [1,1,7,9], but output 'y' is float32"),
        ("z", image(1, 1, 7, 9), "has no output 'z'"),
    ],
)
def test_file_that_does_not_fit_is_an_error_that_gives_both(name, array, words, expect):
    result, fixed = expect(misspelt("linear", SIZES["down"]), {"x": X}, {name: array})
    assert result.status == 2 and words in result.stderr and not fixed.exists()


def test_inputs_must_be_given(expect):
    result, _ = expect(misspelt("linear", SIZES["down"]), {}, {"y": image(1, 1, 7, 9)})
    assert result.status == 2 and "--verify-input x=FILE" in result.stderr


def with_coordinates(model, value, numbers=None):
    spoiled = onnx.ModelProto.FromString(model.SerializeToString())
    resizes = [node for node in spoiled.graph.node if node.op_type == "Resize"]
    for number, node in enumerate(resizes):
        if numbers is None or number in numbers:
            (attribute,) = (each for each in node.attribute if each.name.startswith("coordinate"))
            attribute.s = value.encode()
    return spoiled


def assert_restored(right, spoiled, inputs, expect):
    """Returns the number of runs that the search took."""
    expected = runtime.run(right, inputs)
    names = [output.name for output in right.graph.output]
    result, fixed = expect(
        spoiled, inputs, dict(zip(names, expected, strict=True)), "--unsafe-fixes"
    )
    assert result.status == 0 and "unexpected-output" in result.rules, result.stdout
    for actual, wanted in zip(runtime.run(fixed, inputs), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, atol=1e-5 * np.abs(wanted).max())
    return int(re.search(r"found in (\d+) run", result.stdout)[1])


def chain_of(count):
    body = "".join(
        f"""r{i} = Resize<mode = "linear", coordinate_transformation_mode = "half_pixel">
            (x{i}, "", "", n{i % 2}) x{i + 1} = Neg(r{i}) """
        for i in range(count)
    )
    constants = "int64[4] n0 = {1,1,40,50}, int64[4] n1 = {1,1,33,41}"
    text = model_text("float[1,1,17,22] x0", f"{body} y = Identity(x{count})", constants)
    return onnx.parser.parse_model(text)


def test_one_mistake_in_twenty_nodes_takes_few_runs(expect):
    right = chain_of(20)
    assert assert_restored(right, with_coordinates(right, "asymmetric"), {"x0": X}, expect) < 24


def test_one_node_among_others_is_found(expect):
    right = chain_of(3)
    assert_restored(right, with_coordinates(right, "asymmetric", [1]), {"x0": X}, expect)


@pytest.mark.parametrize(
    "entry",
    shared.corpus(
        lambda entry: re.search("unet_op13_static.onnx|segformer.*c.onnx", entry["file"])
    ),
)
def test_corpus_model_that_is_spoiled_throughout_is_restored(entry, expect):
    right = onnx.load(shared.CORPUS / entry["file"])
    inputs = shared.inputs_for(entry, entry["input_shapes"][0])
    assert assert_restored(right, with_coordinates(right, "asymmetric"), inputs, expect) < 48
