"""--runner finds a form that is right. test_runner_faults.py has the runners that misbehave."""

import json
import shlex

import numpy as np
import onnx
import pytest

from tests.conformance import runners
from tests.conformance.runners import RECIPES, Runner, qnn_htp, spoiled
from tests.support import nodes, oracle, runtime
from tests.support.oracle import Node
from tests.support.shared import CORPUS, needs_corpus
from tests.support.slow import slow
from tests.support.text_models import operators_of
from tests.support.tool import VALID, python_of, run_tool
from tests.support.worker import Worker

HEAD = '<ir_version: 9, opset_import: ["": 19, "local": 1]>'
LINEAR = Node([1, 3, 5, 7], 19, scales=[1, 1, 2, 2], attributes={"mode": "linear"})
NEAREST = Node([1, 3, 6, 9], 19, sizes=[1, 3, 10, 13], attributes={"mode": "nearest"})


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The operators in each folder of each call so far."""
    log = tmp_path / "calls"
    log.touch()
    monkeypatch.setenv("RUNNER_LOG", str(log))
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def saved(model, folder):
    parsed = onnx.parser.parse_model(HEAD + model) if isinstance(model, str) else model
    onnx.save(parsed, folder / "model.onnx")
    return folder / "model.onnx"


@pytest.mark.parametrize("name", ["no-gather", "no-matmul", "no-conv", slow("qnn-htp")])
def test_random_nodes_are_right_or_reported(name, tmp_path):
    counts, failures = runners.sweep(runners.RUNNERS[f"runner-{name}"](), tmp_path, 100, 5, 1)
    assert failures == []
    assert counts["right after"] >= 5
    assert counts["most calls"] <= 5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tvm", "iree"])
def test_compiler_is_right_with_its_recipe(name, tmp_path):
    counts, failures = runners.sweep(runners.RUNNERS[f"runner-{name}"](), tmp_path, 100, 2)
    assert (failures, counts["right after"]) == ([], 2)


@pytest.mark.parametrize("dynamic", [(), (2, 3)], ids=["static", "dynamic"])
@pytest.mark.parametrize("missing", ["Gather", "MatMul", "ConvTranspose"])
def test_backend_that_lacks_an_operator_gets_a_plan(missing, dynamic, tmp_path):
    node = Node([1, 3, 6, 9], 19, sizes=[1, 3, 10, 13], attributes={"mode": "linear"})
    runner, fixed = spoiled("no=Resize", f"no={missing}"), tmp_path / "fixed.onnx"
    result = run_tool(
        saved(nodes.model_of(node, dynamic=dynamic), tmp_path), "-o", fixed, *runner.flags
    )
    assert result.status == 0, result.stdout
    data = nodes.data_for(node)
    assert nodes.agrees(*runner.run(fixed, [{"x": data}], tmp_path), oracle.resize(node, data))


def test_node_that_is_right_is_left_as_it_is(fix, calls):
    result, fixed = fix(VALID, *spoiled().flags)
    assert fixed.read_bytes() == VALID.read_bytes()
    assert "runner: 1 node correct" in result.stdout
    assert calls()[:2] == [[["Relu"]], [["Resize"]]]


@pytest.mark.parametrize(
    ("node", "way", "said"),
    [
        (LINEAR, "asymmetric", "it samples as asymmetric"),
        (LINEAR, "drifts", "no known interpretation fits"),
        (NEAREST, "ceil", "it samples as half_pixel with ceil"),
        (NEAREST, "last-pixel,float16", "1 of 390 values are off"),
        (NEAREST, "no-sizes", "sizes are not implemented"),
    ],
)
def test_report_says_what_went_wrong(node, way, said, tmp_path):
    model = saved(nodes.model_of(node), tmp_path)
    result = run_tool("--check", model, "--format=json", *spoiled(way).flags)
    (finding,) = result.json["models"][0]["findings"]
    assert (result.status, finding["fixable"], finding["fix"]["proof"]) == (1, True, "run")
    assert said in finding["message"]


def test_least_change_is_kept(fix):
    node = Node([1, 3, 5, 7], 19, sizes=[1, 3, 10, 14], attributes={"mode": "linear"})
    result, fixed = fix(nodes.model_of(node), *spoiled("no-sizes").flags)
    assert operators_of(fixed) == {"Resize"}
    assert "scales [1,1,2,2]" in result.stdout


def test_check_judges_the_node_before_it_is_tidied(fix):
    node = Node([1, 3, 5, 7], 19, scales=[2, 2], attributes={"mode": "linear", "axes": [2, 3]})
    result, fixed = fix(nodes.model_of(node), *spoiled("no-axes").flags)
    assert "target-refuses" in result.rules
    assert operators_of(fixed) == {"Resize"}


def test_where_nothing_works_the_node_stays(fix):
    runner = spoiled("no=Resize", "no=Gather", "no=Slice")
    result, fixed = fix(nodes.model_of(NEAREST), *runner.flags, status=1)
    assert "nothing works there" in result.stdout
    assert operators_of(fixed) == {"Resize"}


def test_nodes_that_are_alike_are_tried_once_in_any_scope(tmp_path, calls):
    up = 'Resize<mode = "linear">(x, "", s)'
    model = f"""g (float[1,2,4,6] x, bool c) => (float[1,2,8,12] y) <float[4] s = {{1, 1, 2, 2}}> {{
        a = {up} b = local.Up(x, s)
        d = If(c) <then_branch = t () => (float[1,2,8,12] p) {{ p = {up} }},
                   else_branch = e () => (float[1,2,8,12] q) {{ q = {up} }}>
        y = Sum(a, b, d) }}
        <domain: "local", opset_import: ["": 19]> Up (x, s) => (r) {{ r = {up} }}"""
    source, fixed = saved(model, tmp_path), tmp_path / "fixed.onnx"
    result = run_tool(source, "-o", fixed, "--verify", "-v", *spoiled("asymmetric").flags)
    assert (result.status, result.rules) == (0, ["target-miscomputes"] * 4), result.stdout
    assert [len(call) for call in calls()][:2] == [1, 1]
    # The last call has the whole model before and after, with each branch.
    assert [len(call) for call in calls()][3:] == [4]
    assert b"Resize" not in fixed.read_bytes().replace(b"Resize_", b"")


def test_dynamic_node_is_tried_at_three_shapes_and_stays_dynamic(tmp_path, calls):
    model = saved(nodes.model_of(LINEAR, dynamic=(0, 2, 3)), tmp_path)
    result = run_tool("--check", model, *spoiled().flags)
    assert (result.status, len(calls()[1])) == (0, 3)
    assert "1 dynamic, at sample shapes" in result.stdout
    refused = run_tool("--check", model, *spoiled("static").flags)
    assert (refused.status, "--input-shape x:" in refused.stdout) == (1, True)
    assert (
        run_tool("--check", model, "--input-shape=x:1,3,5,7", *spoiled("static").flags).status == 0
    )


@pytest.mark.parametrize(
    ("inputs", "body"),
    [
        ("float[4] s", 'y = Resize<mode = "linear">(x, "", s)'),
        ("int64[4] s", 'y = Resize<mode = "linear">(x, "", "", s)'),
        ("float[1,3,a,b] like", 's = Shape(like) y = Resize<mode = "linear">(x, "", "", s)'),
    ],
)
def test_sizes_that_the_run_decides_are_tried_at_twice_the_input(inputs, body, tmp_path):
    model = saved(f"g (float[1,3,h,w] x, {inputs}) => (float[?,?,?,?] y) {{ {body} }}", tmp_path)
    assert run_tool("--check", model, *spoiled().flags).status == 0
    assert run_tool("--check", model, *spoiled("doubling").flags).rules == ["target-miscomputes"]


def test_shrinking_node_is_tried_with_one_output(tmp_path):
    attributes = {"mode": "linear", "coordinate_transformation_mode": "pytorch_half_pixel"}
    node = Node([1, 3, 8, 8], 19, scales=[1, 1, 0.25, 0.25], attributes=attributes)
    model = saved(nodes.model_of(node, dynamic=(2, 3)), tmp_path)
    assert "target-miscomputes" in run_tool("--check", model, *spoiled("half_pixel").flags).rules


def test_backend_with_no_floats_gets_a_quantized_relu(tmp_path, calls):
    model = saved(nodes.model_of(LINEAR, quantization=nodes.Quantization(np.uint8)), tmp_path)
    assert run_tool("--check", model, *spoiled().flags).status == 0
    assert "QuantizeLinear" in calls()[0][0]


def test_replacement_that_an_old_opset_needs_is_chosen_too(fix):
    _, fixed = fix(nodes.model_of(LINEAR), "--opset=10", *spoiled("no=ConvTranspose").flags)
    assert not operators_of(fixed) & {"Resize", "ConvTranspose"}


def test_target_narrows_the_plans_and_its_own_plan_is_run(fix):
    result, fixed = fix(
        nodes.model_of(LINEAR), "--target=no-resize", *spoiled("gather-flips").flags
    )
    assert "is wrong for what would replace it" in result.stdout
    assert not operators_of(fixed) & {"Resize", "Gather"}


def test_resize_of_a_constant_is_tried_as_one(fix):
    model = """g (float[1,1,4,4] x) => (float[1,1,4,4] y)
        <float[1,1,2,2] c = {1, 2, 3, 5}, float[4] s = {1, 1, 2, 2}>
        { r = Resize<mode = "linear">(c, "", s) y = Add(x, r) }"""
    _, fixed = fix(HEAD + model, *spoiled("no-constant-data").flags)
    assert "Resize" not in operators_of(fixed)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_quantized_node_is_right_on_the_npu(dtype, tmp_path):
    quantization = nodes.Quantization(dtype)
    attributes = {"mode": "linear", "coordinate_transformation_mode": "asymmetric"}
    node = Node([1, 3, 5, 7], 19, scales=[1, 1, 1.5, 1.5], attributes=attributes)
    source, fixed = (
        saved(nodes.model_of(node, quantization=quantization), tmp_path),
        tmp_path / "f.onnx",
    )
    result = run_tool(source, "-o", fixed, *qnn_htp().flags)
    assert (result.status, result.rules) == (0, ["target-miscomputes"])
    data = np.float32(quantization.round(nodes.data_for(node)))
    (output,) = qnn_htp().run(fixed, [{"x": data}], tmp_path)
    assert nodes.agrees(
        output, quantization.round(oracle.resize(node, data)), 2.5 * quantization.step
    )


@pytest.mark.slow
@needs_corpus
def test_yolo_is_right_on_the_npu(tmp_path):
    source, fixed = CORPUS / "exported/yolov8n_op11_static.onnx", tmp_path / "fixed.onnx"
    result = run_tool(source, "-o", fixed, *qnn_htp().flags)
    assert (result.status, "runner: 2 nodes correct" in result.stdout) == (0, True), result.stdout
    inputs = {"images": np.random.default_rng(0).random([1, 3, 640, 640], np.float32)}
    with Worker("qnn", "qnn_htp") as worker:
        (actual,) = worker.run(fixed, inputs)
    (expected,) = runtime.run(source, inputs)
    assert np.abs(actual - expected).max() < 0.04 * np.abs(expected).max()


def test_remote_recipe_through_a_stand_in_for_ssh(fix, tmp_path):
    board = tmp_path / "board"
    board.mkdir()
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\nshift\ncd {board} && TMPDIR={board} exec sh -c "$*"\n')
    ssh.chmod(0o755)
    there = shlex.join(map(str, spoiled("crash=Resize").words))
    runner = Runner([RECIPES / "run_remotely.sh", f"{ssh} board", there])
    result, fixed = fix(VALID, *runner.flags)
    assert "exited with status 139" in result.stdout
    assert operators_of(fixed) == {"Gather"}
    assert list(board.iterdir()) == []


def test_onnx_runtime_recipe_fails_for_a_provider_that_is_absent():
    words = [python_of("test"), RECIPES / "run_onnxruntime.py"]
    assert run_tool("--check", VALID, *Runner(words).flags).status == 0
    absent = Runner([*words, "--provider=CUDAExecutionProvider", "--allow-cpu"])
    result = run_tool("--check", VALID, *absent.flags)
    assert (result.status, "is not available" in result.stderr) == (2, True)
