"""--like, against real PyTorch. `tools/dev conformance pytorch tensorflow` is the wider sweep."""

import numpy as np
import onnx
import pytest

from tests.conformance import exporters
from tests.support import runtime
from tests.support.text_models import image, model_text, operators_of
from tests.support.tool import run_tool


def exported_by(producer, text):
    model = onnx.parser.parse_model(text)
    model.producer_name = producer
    return model


def old_bilinear(inputs="float[1,1,h,w] x"):
    body = 'y = Upsample<mode = "linear">(x, s)'
    return exported_by("pytorch", model_text(inputs, body, "float[4] s = {1,1,1,2}", opset=9))


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    return tmp_path_factory.mktemp("pytorch") / "exports"


@pytest.mark.slow
@pytest.mark.parametrize("target", ["generic", "no-resize", "openvino"])
def test_real_exports_equal_pytorch_afterwards(target, exports):
    exporter = exporters.Exporter("pytorch-2.9", "pytorch", 40)
    counts, failures = exporters.sweep(exporter, exports, 7, "--target", target)
    assert not failures
    assert counts["noted"] == counts["differ untreated"] >= 5
    assert counts["equal after"] == 40 - counts["no Resize"] >= 30


def test_without_the_flag_the_meaning_stands_and_a_note_names_it(fix):
    result, fixed = fix(old_bilinear())
    assert "note[RF317 unlike-framework]" in result.stdout and "--like pytorch" in result.stdout
    x = np.float32([[[[0, 4]]]])
    assert runtime.run(fixed, {"x": x})[0].ravel().tolist() == [0, 2, 4, 4]


def test_another_producer_gets_no_note(fix):
    model = old_bilinear()
    model.producer_name = "by hand"
    assert "unlike-framework" not in fix(model)[0].rules


@pytest.mark.parametrize(
    ("flags", "opset", "is_resize"),
    [([], 11, True), (["--opset", 9], 9, False), (["--target", "no-resize"], None, False)],
)
def test_opset_is_raised_or_the_node_lowered(flags, opset, is_resize, fix, tmp_path):
    _, fixed = fix(old_bilinear("float[1,1,1,2] x"), "--like", "pytorch", "--verify", *flags)
    assert run_tool("--check", tmp_path / "model.onnx", "--like", "pytorch").status == 1
    assert opset in (None, onnx.load(fixed).opset_import[0].version)
    assert bool(operators_of(fixed) & {"Resize", "Upsample"}) == is_resize
    x = np.float32([[[[0, 4]]]])
    assert runtime.run(fixed, {"x": x})[0].ravel().tolist() == [0, 1, 3, 4]


def test_output_of_length_one_reads_the_middle(fix):
    body = """y = Resize<mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel">
        (x, "", "", n)"""
    text = model_text("float[1,1,4] x", body, "int64[3] n = {1,1,1}", "float[?,?,?]")
    _, fixed = fix(exported_by("pytorch", text), "--like", "pytorch")
    assert runtime.run(fixed, {"x": np.float32([[[0, 2, 4, 9]]])})[0].item() == 3


def nearest_by(scale, inputs, version="2.9.1"):
    body = """y = Resize<nearest_mode = "floor", coordinate_transformation_mode = "asymmetric">
        (x, "", s)"""
    model = exported_by("pytorch", model_text(inputs, body, f"float[4] s = {{1,1,1,{scale}}}"))
    model.producer_version = version
    return model


# As those releases pick.
@pytest.mark.parametrize(
    ("version", "picks"),
    [("1.12.1", [0, 0, 0, 1, 1, 2, 2, 3]), ("2.9.1", [0, 0, 1, 1, 2, 2, 3, 3])],
)
def test_factor_that_only_doubles_a_small_image(version, picks, fix):
    _, fixed = fix(nearest_by(2.2, "float[1,1,1,4] x", version), "--like", "pytorch")
    assert runtime.run(fixed, {"x": np.float32([[[[0, 1, 2, 3]]]])})[0].ravel().tolist() == picks


@pytest.mark.parametrize(("scale", "longest", "status"), [(1.25, 3, 0), (1.02, 49, 1)])
def test_dynamic_lengths_that_a_factor_leaves_alone_are_reported(scale, longest, status, fix):
    result, _ = fix(nearest_by(scale, "float[1,1,h,w] x"), "--like", "pytorch", status=status)
    assert f"where axis 3 has up to {longest} inputs" in result.stdout


def test_tensorflow_rounds_with_align_corners(fix):
    body = """y = Resize<nearest_mode = "floor", coordinate_transformation_mode = "align_corners">
        (x, "", "", n)"""
    model = exported_by("tf2onnx", model_text("float[1,1,1,3] x", body, "int64[4] n = {1,1,1,6}"))
    assert "--like tensorflow" in fix(model)[0].stdout
    _, fixed = fix(model, "--like", "tensorflow", "--verify")
    x = np.float32([[[[0, 1, 2]]]])
    assert runtime.run(fixed, {"x": x})[0].ravel().tolist() == [0, 0, 1, 1, 2, 2]


def test_what_an_old_tensorflow_export_has_lost_is_reported(fix):
    model = old_bilinear()
    model.producer_name = "tf2onnx"
    result, fixed = fix(model, "--like", "tensorflow", status=1)
    assert "cannot say whether align_corners" in result.stdout and "--expect" in result.stdout
    inputs = {"x": image(1, 1, 3, 5)}
    np.testing.assert_array_equal(runtime.run(fixed, inputs)[0], runtime.run(model, inputs)[0])


def test_node_in_a_branch_is_matched_too(fix):
    branch = '{0} () => (float[?,?,?,?] {0}y) {{ {0}y = Upsample<mode = "linear">(x, s) }}'
    body = f"y = If<then_branch = {branch.format('a')}, else_branch = {branch.format('b')}>(c)"
    text = model_text("float[1,1,h,w] x, bool c", body, "float[4] s = {1,1,1,2}", opset=9)
    _, fixed = fix(exported_by("pytorch", text), "--like", "pytorch")
    for condition in (False, True):
        inputs = {"x": np.float32([[[[0, 4]]]]), "c": np.array(condition)}
        assert runtime.run(fixed, inputs)[0].ravel().tolist() == [0, 1, 3, 4]
