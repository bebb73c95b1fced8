"""The Python package on models and arrays in memory. tests/install tries it from the wheel."""

import ast
import importlib
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.shared import CORPUS, needs_corpus
from tests.support.team import FLOOR, PLAIN, chain
from tests.support.tool import BINARY, BROKEN, ROOT, VALID, run_tool
from tests.support.worker import Worker

PACKAGES = ROOT / "tools/packaging"


@pytest.fixture
def tool(monkeypatch, tmp_path):
    """The package with the development build. It must leave no temporary file behind."""
    monkeypatch.syspath_prepend(PACKAGES)
    package = importlib.import_module("onnx_resize_fix")
    monkeypatch.setattr(package, "BINARY", str(BINARY))
    (temporary := tmp_path / "temporäry folder").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    yield package
    assert list(temporary.iterdir()) == []


def test_repair_returns_the_kind_that_it_got_and_what_the_command_writes(tool, tmp_path):
    run_tool(BROKEN, "-o", tmp_path / "fixed.onnx", "--target", "opencv")
    model = onnx.load(BROKEN)
    assert tool.repair(model, target="opencv") == onnx.load(tmp_path / "fixed.onnx")
    assert model == onnx.load(BROKEN)
    serialized = tool.repair(BROKEN.read_bytes(), target="opencv")
    assert serialized == (tmp_path / "fixed.onnx").read_bytes()


def with_weight(body, output, data):
    """A model with the initializer w, which is too large for the program to fold."""
    model = onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["": 19]> g (float[1,2,6,6] x) => (float[{output}] y)
        <float[4] s = {{1,1,2,2}}> {{ {body} }}"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(data), "w"))
    return model


NOISE = np.random.default_rng(0).uniform(-1, 1, (1, 12, 12, 2))
ADDS_WEIGHT = with_weight(
    "r = Resize(x, , s) y = Add(r, w)", "1,2,12,12", NOISE.T.copy().reshape(2, 12, 12)
)
SAMPLES_AT_WEIGHT = with_weight("y = GridSample(x, w)", "1,2,12,12", NOISE)


@pytest.mark.parametrize(
    ("model", "is_passed_whole"), [(ADDS_WEIGHT, False), (SAMPLES_AT_WEIGHT, True)]
)
def test_weights_stay_in_python_unless_the_fix_needs_them(
    tool, monkeypatch, model, is_passed_whole
):
    expected = onnx.load_from_string(tool.repair(model.SerializeToString(), target="no-resample"))
    whole, passed = tool._run_in, []
    monkeypatch.setattr(tool, "_run_in", lambda *each: passed.append(True) or whole(*each))
    assert tool.repair(model, target="no-resample") == expected != model
    assert bool(passed) == is_passed_whole


def test_fields_of_a_later_onnx_come_back(tool):
    model = onnx.load_from_string(ADDS_WEIGHT.SerializeToString())
    field_1000 = b"\xc2\x3e\x05later"
    for message in (model, model.graph, model.graph.node[1]):
        message.MergeFromString(field_1000)
    assert tool.repair(model, target="no-resize").SerializeToString().count(field_1000) == 3


def test_weight_that_is_cut_short_is_reported(tool):
    model = onnx.load_from_string(ADDS_WEIGHT.SerializeToString())
    model.graph.initializer[-1].raw_data = b"1234"
    with pytest.raises(tool.RepairError, match="tensor 'w'"):
        tool.repair(model)


@needs_corpus
def test_real_models_in_memory_come_back_as_the_command_writes_them(tool, tmp_path):
    for path in sorted(CORPUS.glob("exported/*.onnx"))[::4]:
        result = run_tool(path, "-o", tmp_path / path.name, "--target", "no-resize")
        if result.status == 0:
            repaired = tool.repair(onnx.load(path), target="no-resize")
            assert repaired == onnx.load(tmp_path / path.name), path.name
    assert any(tmp_path.glob("*.onnx"))


def test_fault_that_remains_raises_with_the_report_and_the_other_fixes(tool):
    model = onnx.parser.parse_model(chain(PLAIN, shape="n,3,h,w"))
    with pytest.raises(tool.RepairError, match="input_shape=") as raised:
        tool.repair(model, target="qnn-htp")
    (advised,) = re.findall(r"input_shape=(.*)", str(raised.value))
    tool.repair(model, target="qnn-htp", input_shape=ast.literal_eval(advised))
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.report["exit_status"], error.report["models"][0]["path"]) == (1, "model.onnx")
    assert isinstance(error.model, onnx.ModelProto)
    assert "temporäry" not in str(error)


def test_mistakes_are_named(tool):
    with pytest.raises(tool.RepairError) as raised:
        tool.repair(b"no model")
    assert (raised.value.report["exit_status"], raised.value.model) == (2, None)
    with pytest.raises(TypeError, match="call fix"):
        tool.repair(str(VALID))
    with pytest.raises(TypeError, match="not GraphProto"):
        tool.check(onnx.load(VALID).graph)
    with pytest.raises(ValueError, match="unknown target"):
        tool.repair(onnx.load(VALID), target="qualcomm")
    with pytest.raises(ValueError, match="target is an empty string"):
        tool.repair(onnx.load(VALID), target="")
    with pytest.raises(ValueError, match="as a file"):
        tool.check(onnx.load(VALID), baseline="known.json")


def test_fix_check_and_survey_take_models_beside_paths(tool, tmp_path):
    report = tool.check(onnx.load(BROKEN), VALID, VALID.read_bytes())
    assert [(each["path"], each["status"]) for each in report["models"]] == [
        ("model.onnx", "faulty"),
        (str(VALID), "clean"),
        ("model-2.onnx", "clean"),
    ]
    assert tool.fix(onnx.load(BROKEN), tmp_path / "fixed.onnx")["exit_status"] == 0
    assert tool.check(tmp_path / "fixed.onnx")["exit_status"] == 0
    (row,) = tool.survey(onnx.load(VALID), target="opencv")["models"][0]["survey"]
    assert row["verdict"] == "fixable"


def test_inputs_and_expected_outputs_may_be_arrays(tool):
    model = onnx.load(VALID)
    inputs = {name: np.asfortranarray(data) for name, data in runtime.noise(model).items()}
    (output,), name = runtime.run(model, inputs), model.graph.output[0].name
    tool.repair(model, verify_input=inputs, expect={name: output})
    assert tool.check(VALID, verify_input=inputs, expect={name: output + 1})["exit_status"] == 3


def test_report_is_a_dictionary_that_prints_readably_and_keeps_names_as_text(tool):
    model = onnx.load(BROKEN)
    model.graph.node[-1].name = "<script>\x1b[2J"
    report = tool.check(model)
    report["models"] += tool.survey(model, target=["ort-cpu", "opencv"])["models"]
    assert json.loads(json.dumps(report)) == report
    for shown in (str(report), report._repr_html_()):
        assert all(each in shown for each in ("1 fault", "RF201", "opencv", "fixable"))
        assert "correct on 0 of 2 backends" in shown
        assert "\x1b" not in shown
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script" not in report._repr_html_()


def test_printed_report_gives_equal_findings_once_and_options_as_arguments(tool):
    copies = " ".join(f"[n{i}] r{i} = Resize(x, , s)" for i in range(5))
    model = with_weight(f"{copies} y = Sum(r0, r1, r2, r3, r4, w)", "1,2,12,12", NOISE[..., 0])
    printed = str(tool.check(model, sizes="always"))
    assert printed.count("RF401") == 1
    assert "--> Resize 'n0', Resize 'n1', Resize 'n2' and 2 more" in printed
    assert "pass sizes='always'" in str(
        tool.check(with_weight("y = Resize(x, , s)", "1,2,12,12", 0))
    )


def test_printed_survey_says_where_a_fixed_shape_would_help(tool):
    model = with_weight("y = Resize(x, , s)", "1,2,?,?", 0)
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    assert re.search(r"^qnn-htp +needs a fixed shape", str(tool.survey(model)), re.MULTILINE)
    pinned = str(tool.survey(model, target="qnn-htp", input_shape={"x": (1, 2, 6, 6)}))
    assert "fixed shape" not in pinned


def test_version_is_the_programs(tool):
    assert run_tool("--version").stdout == f"onnx-resize-fix {tool.__version__}\n"


@pytest.mark.slow
def test_model_above_2_gib_comes_back_whole(tool):
    model = onnx.load(BROKEN)
    size = 750 << 20
    for number in range(3):
        weights = model.graph.initializer.add(name=f"w{number}", dims=[size])
        weights.data_type, weights.raw_data = onnx.TensorProto.UINT8, bytes([number + 1]) * size
        model.graph.node.add(op_type="Identity", input=[weights.name], output=[f"o{number}"])
        output = onnx.helper.make_tensor_value_info(f"o{number}", weights.data_type, [size])
        model.graph.output.append(output)
    repaired = tool.repair(model)
    assert "DequantizeLinear" not in {each.op_type for each in repaired.graph.node}
    for each in (model, repaired):
        large = [tensor for tensor in each.graph.initializer if tensor.dims == [size]]
        counts = [tensor.raw_data.count(number + 1) for number, tensor in enumerate(large)]
        assert counts == [size] * 3
        assert not any(tensor.external_data for tensor in large)


def test_export_recipe_gives_a_model_that_is_correct_on_opencv(tmp_path):
    # The layout that `pip install --target` makes.
    shutil.copytree(PACKAGES / "onnx_resize_fix", tmp_path / "onnx_resize_fix")
    (tmp_path / "bin").symlink_to(BINARY.parent)
    model = onnx.parser.parse_model(chain(FLOOR))
    onnx.save(model, tmp_path / "exported.onnx")
    recipe = ROOT / "docs/recipes/finish_export.py"
    subprocess.run(
        [sys.executable, recipe, "exported.onnx", "result.onnx", "opencv"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        check=True,
    )
    inputs = runtime.noise(model)
    (wanted,) = runtime.run(model, inputs)
    with Worker("opencv-4", "opencv") as opencv:
        assert not np.array_equal(opencv.run(tmp_path / "exported.onnx", inputs)[0], wanted)
        np.testing.assert_array_equal(opencv.run(tmp_path / "result.onnx", inputs)[0], wanted)


def test_examples_of_the_manual_run(tool, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    exec("\n".join(each for each in examples if "olive" not in each), {})
    assert capsys.readouterr().out.startswith("model.onnx: no faults\nverified\n")
