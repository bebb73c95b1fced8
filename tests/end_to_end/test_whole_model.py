"""The whole model on a backend that is spoiled in made-up ways: the culprit, or the cure."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import numpy as np
import onnx
import pytest
from onnxruntime import quantization

from tests.conformance.runners import spoiled
from tests.support import external, runtime
from tests.support.layers import layers
from tests.support.text_models import operators_of
from tests.support.tool import ROOT, run_tool

HEAD = '<ir_version: 9, opset_import: ["": 19, "local": 1]>'
NETWORK = ("Conv", "Abs", "Conv", "Resize", "Conv", "Tanh", "Conv", "Add", "Softsign", "Conv")
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


@dataclass
class Outcome:
    status: int
    report: dict
    calls: int
    source: Path
    fixed: Path

    @property
    def run(self):
        return self.report["whole_model"][0]

    @property
    def verdict(self):
        return self.report["verification"]["verdict"]

    @property
    def culprits(self):
        return [(each["node"]["name"], each["outcome"]) for each in self.run["failures"]]


@pytest.fixture
def examine(tmp_path, monkeypatch):
    def run(model, ways, *flags):
        source, fixed, log = tmp_path / "model.onnx", tmp_path / "fixed.onnx", tmp_path / "calls"
        if model is not None:
            onnx.save(
                onnx.parser.parse_model(HEAD + model) if isinstance(model, str) else model, source
            )
        log.write_text("")
        fixed.unlink(missing_ok=True)
        monkeypatch.setenv("RUNNER_LOG", str(log))
        mode = [] if "--check" in flags else ["-o", fixed]
        result = run_tool(source, *mode, "--format=json", *spoiled(*ways.split()).flags, *flags)
        jsonschema.validate(result.json, SCHEMA)
        assert fixed.exists() == (bool(mode) and result.status < 2), result.stdout
        calls = len(log.read_text().splitlines())
        return Outcome(result.status, result.json["models"][0], calls, source, fixed)

    return run


def is_correct(outcome, ways, scratch):
    """By a run of the written file that the tool has no part in."""
    inputs = {"x": np.random.default_rng(5).random([1, 4, 8, 10], np.float32)}
    (actual,) = spoiled(*ways.split()).run(outcome.fixed, [inputs], scratch)
    expected = runtime.run(outcome.source, inputs)[0]
    return actual is not None and np.abs(actual - expected).max() < 1e-4 * np.abs(expected).max()


def test_model_that_works_is_verified_on_the_backend(tmp_path):
    onnx.save(layers(*NETWORK), tmp_path / "model.onnx")
    result = run_tool("--check", tmp_path / "model.onnx", *spoiled().flags)
    assert (result.status, "\nverified on the runner: " in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("ways", "culprits"),
    [
        ("wrong=Tanh", [("tanh5", "wrong")]),
        ("no=Softsign", [("softsign8", "refused")]),
        ("crash=Tanh", [("tanh5", "crashed")]),
        ("wrong=Conv+Add", [("add7", "wrong")]),
        ("refuses=Conv+Tanh+Conv", [("conv6", "refused")]),
        ("wrong=Conv", [("conv0", "wrong")]),
        (
            "no=Softsign wrong=Abs crash=Tanh",
            [("abs1", "wrong"), ("tanh5", "crashed"), ("softsign8", "refused")],
        ),
    ],
)
def test_each_kind_of_failure_is_laid_at_its_node(examine, ways, culprits):
    outcome = examine(layers(*NETWORK), ways)
    assert (outcome.status, outcome.verdict, outcome.culprits) == (1, "differs", culprits)
    assert [each["code"] for each in outcome.report["findings"]] == ["RF513"] * len(culprits)
    assert len(outcome.run["failures"][0]["part"]) == ways.count("+") + 1


def test_text_has_the_backend_s_message_and_never_says_verified(tmp_path):
    for name in ("a.onnx", "b.onnx"):
        onnx.save(layers("Sin", "Tanh"), tmp_path / name)
    flags = ["--check", *spoiled("no=Tanh").flags]
    text = run_tool(tmp_path / "a.onnx", *flags).stdout
    assert "the runner refuses it: Tanh is not implemented" in text
    assert "fails on the runner: Tanh 'tanh1' is refused" in text
    others = [run_tool(tmp_path, *flags, f"--format={each}").stdout for each in ("text", "github")]
    assert "verified" not in "".join([text, *others]).replace(str(tmp_path), "")


def test_hang_is_laid_at_its_node(examine):
    outcome = examine(layers("Sin", "Tanh", "Cos"), "hang=Tanh", "--verify-timeout=2")
    assert (outcome.status, outcome.culprits) == (1, [("tanh1", "hung")])


@pytest.mark.parametrize("ways", ["wrong=Tanh", "crash=Tanh", "wrong=Cos+Tanh"])
def test_first_failure_among_1000_nodes_takes_at_most_20_calls(examine, ways):
    outcome = examine(layers("Resize", *["Sin"] * 685, "Cos", "Tanh", *["Sin"] * 312), ways)
    assert (outcome.culprits[0][0], len(outcome.culprits)) == ("tanh687", 1)
    assert outcome.calls <= 20


def test_failure_that_needs_distant_nodes_is_trimmed_to_them(examine):
    model = layers(*["Sin"] * 20, "Cos", *["Sin"] * 12, "Tanh", *["Sin"] * 20)
    (failure,) = examine(model, "together=Cos+Tanh").run["failures"]
    assert (failure["part"][0], failure["part"][-1]) == ("Cos 'cos20'", "Tanh 'tanh33'")


def test_backend_that_refuses_the_opset_is_not_said_to_refuse_each_operator(examine):
    outcome = examine(layers("Sin", "Cos", "Tanh"), "opset-below=14")
    (finding,) = outcome.report["findings"]
    assert "a Relu in its place is refused too" in finding["help"]


def test_node_in_shape_arithmetic_is_found(examine):
    model = """g (float[n,6] x) => (float[?,?] y) <int64[2] big = {100, 100}> {
        a = Sin(x) s = Shape(a) [bad] m = Mod(s, big) r = Reshape(a, m) y = Cos(r) }"""
    assert examine(model, "no=Mod").culprits == [("bad", "refused")]


def test_failure_in_a_subgraph_is_laid_at_its_owner(examine):
    model = """g (float[2,6] x, bool c) => (float[2,6] y) { a = Sin(x)
        [branch] b = If(c) <then_branch = t () => (float[2,6] p) {
            s = Constant<value = float[2] {1, 1}>() r = Resize(a, "", s) p = Tanh(r) },
            else_branch = e () => (float[2,6] q) { q = local.F(x) }>
        y = Sin(b) }
        <domain: "local", opset_import: ["": 19]> F (u) => (v) { v = Abs(u) }"""
    assert examine(model, "wrong=If").culprits == [("branch", "wrong")]


@pytest.mark.parametrize(
    "ways",
    [
        "wrong=Conv+Resize",
        "refuses=Resize+Conv",
        # Only the first replacement fails, and only beside its neighbour.
        "no=Resize wrong=Conv+Gather",
    ],
)
def test_resize_that_fails_beside_its_neighbour_is_cured(examine, ways, tmp_path):
    outcome = examine(layers(*NETWORK), ways)
    assert (outcome.status, outcome.verdict) == (0, "verified")
    assert outcome.run["before"]["outcome"] != "correct"
    assert is_correct(outcome, ways, tmp_path)
    checked = examine(None, ways, "--check")
    assert (checked.status, checked.culprits[0][0]) == (1, "resize3")
    assert [each["fixable"] for each in checked.report["findings"]] == [True]


def test_resize_is_cured_although_another_operator_fails(examine, tmp_path):
    outcome = examine(layers(*NETWORK), "wrong=Conv+Resize no=Tanh")
    assert (outcome.status, outcome.culprits) == (1, [("tanh5", "refused")])
    assert is_correct(outcome, "wrong=Conv+Resize", tmp_path)


def test_our_replacement_that_breaks_a_working_model_is_written_otherwise(examine, tmp_path):
    outcome = examine(layers(*NETWORK), "wrong=Conv+Gather", "--target=no-resize")
    assert (outcome.status, outcome.run["before"]["outcome"]) == (0, "correct")
    assert "Resize" not in operators_of(outcome.fixed)
    assert is_correct(outcome, "wrong=Conv+Gather", tmp_path)


def test_node_is_left_where_no_replacement_keeps_the_model_working(examine, tmp_path):
    ways = "together=Conv+Gather"
    outcome = examine(layers(*NETWORK), ways, "--target=no-resize", "--select=weighted-gather")
    assert (outcome.status, "Resize" in operators_of(outcome.fixed)) == (0, True)
    assert is_correct(outcome, ways, tmp_path)


def test_worse_model_is_never_written(examine):
    outcome = examine(layers(*NETWORK), "opset-below=18", "--opset=19")
    assert (outcome.status, outcome.verdict) == (3, "differs")


def test_result_must_run_where_the_original_does_even_if_its_values_are_random(examine):
    model = layers("Resize", "RandomNormalLike", "Add")
    assert examine(model, "opset-below=18", "--opset=19").status == 3


def test_float16_over_many_layers_is_no_fault_and_half_a_pixel_is(examine):
    model = layers(*["Conv", "Tanh"] * 20, "Resize", *["Conv", "Tanh"] * 20)
    outcome = examine(model, "rounds=float16")
    assert (outcome.status, outcome.verdict, outcome.run["precision"]) == (0, "verified", "float16")
    assert outcome.run["after"]["error"] > 1e-3
    shifted = examine(model, "rounds=float16 asymmetric", "--check")
    assert (shifted.status, shifted.culprits) == (1, [("resize40", "wrong")])


@pytest.mark.parametrize("precision", ["", "rounds=float16"])
def test_wrong_scores_do_not_hide_beside_large_boxes(examine, precision):
    model = """g (float[1,4,100] x) => (float[1,8,100] y) <float side = {6400}> {
        boxes = Mul(x, side) [scores] s = Sigmoid(x) y = Concat<axis = 1>(boxes, s) }"""
    assert examine(model, precision).verdict == "verified"
    assert examine(model, f"{precision} wrong=Sigmoid").culprits == [("scores", "wrong")]


def test_outputs_that_a_runner_does_not_write_are_unchecked(examine):
    model = layers("Sin", "Cos", "Tanh", outputs=[0])
    model.graph.node.add(op_type="Abs", input=["t0"], output=["side"], name="side")
    model.graph.output[1].name = "side"
    for ways in ("wrong=Abs", "wrong=Abs one-output"):
        outcome = examine(model, ways)
        assert (outcome.status, outcome.verdict) == (0, "verified")
        assert "output 'side'" in outcome.report["verification"]["unchecked"][0]
    assert examine(model, "wrong=Abs all-outputs").culprits == [("side", "wrong")]


def test_inputs_come_from_an_npz_and_may_have_any_names(examine, tmp_path):
    model = """g (float[n,w] input_1, float[n,w] input_0) => (float[n,w] y, float[n,w] input_0)
        { output_0 = Sub(input_1, input_0) y = Tanh(output_0) }"""
    np.savez(tmp_path / "in.npz", input_0=np.ones([3, 5]), input_1=np.zeros([3, 5]))
    outcome = examine(model, "all-outputs", "--verify-input", tmp_path / "in.npz")
    assert (outcome.verdict, outcome.run["inputs"]) == (
        "verified",
        ["input_0 [3,5], input_1 [3,5]"],
    )


def test_model_with_external_data_is_run_and_bisected(examine, tmp_path):
    external.save_external(tmp_path / "model.onnx")
    assert examine(None, "").verdict == "verified"
    assert examine(None, "wrong=Add").run["failures"][0]["node"]["op"] == "Add"


def test_quantized_model_is_cut_between_its_pairs(examine, tmp_path):
    class Data(quantization.CalibrationDataReader):
        left = iter([{"x": np.random.default_rng(0).random([1, 4, 8, 10], np.float32)}])

        def get_next(self):
            return next(self.left, None)

    onnx.save(layers(*NETWORK), tmp_path / "float.onnx")
    # With weights of the full 8 bits, ONNX Runtime's own Conv saturates on some processors.
    paths = tmp_path / "float.onnx", tmp_path / "model.onnx"
    quantization.quantize_static(*paths, Data(), reduce_range=True)
    assert examine(None, "").status == 0
    outcome = examine(None, "wrong=DequantizeLinear+Tanh")
    assert outcome.culprits == [("tanh5", "wrong")]


@pytest.mark.parametrize(
    ("body", "variables"),
    [
        ("r = RandomNormalLike(x) y = Add(x, r)", {}),
        ("e = Constant<value = int64[1] {0}>() y = Slice(x, e, e)", {}),
        ("y = Sin(x)", {"ONNX_RESIZE_FIX_RUNTIME": "/absent"}),
    ],
)
def test_model_that_cannot_be_compared_is_not_verified(examine, monkeypatch, body, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    outcome = examine(f"g (float[2,6] x) => (float[?,6] y) {{ {body} }}", "")
    assert (outcome.status, outcome.verdict) == (0, "could not check")
    assert "the whole model could not be checked" in outcome.report["verification"]["reason"]


def reproduces(folder):
    return subprocess.run([sys.executable, folder / "reproduce.py"], check=False).returncode != 0


@pytest.mark.parametrize("ways", ["wrong=Conv+Tanh", "refuses=Conv+Tanh"])
def test_saved_failure_fails_and_holds_nothing_of_the_user_s(examine, ways, tmp_path):
    model = layers(*NETWORK)
    model.graph.node[4].doc_string = model.doc_string = "/home/secret"
    examine(model, ways, "--save-failure", tmp_path / "saved")
    outcome = examine(model, ways, "--save-failure", tmp_path / "saved")
    saved = outcome.run["failures"][0]["saved"]
    assert (saved["real_weights"], saved["real_inputs"]) == (False, False)
    # The second run has kept the first one's folder.
    first, folder = sorted((tmp_path / "saved").iterdir())
    assert (folder, reproduces(folder)) == (Path(saved["folder"]), True)

    part = onnx.load(folder / "model.onnx")
    onnx.checker.check_model(part, full_check=True)
    assert [node.op_type for node in part.graph.node] == ["Conv", "Tanh"]
    (output,) = runtime.run(part, {"input_0": np.load(folder / "input_0.npy")})
    assert np.allclose(output, np.load(folder / "expected_0.npy"), atol=1e-5)
    contents = (folder / "model.onnx").read_bytes()
    assert contents == (first / "model.onnx").read_bytes()
    assert not any(each.raw_data[:8] in contents for each in model.graph.initializer)
    assert b"secret" not in contents

    # With the fault gone, the script passes.
    script = folder / "reproduce.py"
    script.write_text(script.read_text().replace(ways, "not"))
    assert not reproduces(folder)


def test_table_of_integers_is_a_weight_too(examine, tmp_path):
    model = onnx.parser.parse_model(
        HEAD + "g (int64[3] ids) => (float[3,64] y) { r = Gather(table, ids) y = Cast<to = 1>(r) }"
    )
    table = np.random.default_rng(0).integers(0, 10**6, [50, 64], np.int32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    saved = examine(model, "no=Gather", "--save-failure", tmp_path).run["failures"][0]["saved"]
    assert (saved["real_weights"], saved["real_inputs"]) == (False, False)
    assert table[0].tobytes() not in Path(saved["folder"], "model.onnx").read_bytes()


def test_failure_that_needs_the_real_weights_says_so(tmp_path):
    model = layers("Sin", "Conv", "Cos")
    onnx.save(model, tmp_path / "model.onnx")
    runner = spoiled(f"weight={onnx.numpy_helper.to_array(model.graph.initializer[0]).flat[0]}")
    saving = ["--save-failure", tmp_path / "saved"]
    result = run_tool("--check", tmp_path / "model.onnx", *runner.flags, *saving)
    assert "IT HOLDS REAL WEIGHTS of your model\n" in result.stdout
    assert reproduces(tmp_path / "saved/model-Conv-1")
