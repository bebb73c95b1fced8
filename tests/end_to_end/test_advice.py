"""Follows the advice in the tool's messages, and checks the result that it promises.

test_pins.py has the quoting of a pasted command, and test_explain.py the commands of --explain.
"""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.support import nodes, runtime
from tests.support.oracle import Node
from tests.support.slow import slow
from tests.support.team import PLAIN, chain, save
from tests.support.text_models import dimensions_of, image, model_text, operators_of
from tests.support.tool import BROKEN, ROOT, VALID, run_tool
from tests.support.worker import Worker

COMMAND = r"with your own numbers in place of the examples: (.*)"
TWICE = "float[4] s = {1,1,2,2}"
LINEAR = 'y = Resize<mode="linear">(x, , s)'
CUBIC = Node([1, 3, 90, 160], 19, [1, 1, 2, 2], attributes={"mode": "cubic"})
# No pin makes this Resize static.
SCALES_FROM_DATA = f"m = ReduceMax<keepdims=0>(x) s = Mul(m, unit) {LINEAR}"
UNIT = "float[4] unit = {1,1,2,2}"


def parsed(text, producer=""):
    model = onnx.parser.parse_model(text)
    del model.opset_import[1:]
    model.producer_name, model.producer_version = producer, "2.9.1" if producer else ""
    return model


@dataclass
class User:
    """Runs the tool on one model, and then again with what the report suggests."""

    folder: Path

    def start(self, model, *flags):
        self.model, self.fixed = self.folder / "model.onnx", self.folder / "fixed.onnx"
        onnx.save(parsed(model) if isinstance(model, str) else model, self.model)
        self.flags = flags
        self.first = self.run(*flags)
        return self.first

    def run(self, *flags):
        return run_tool(self.model, "-o", self.fixed, *flags)

    def advice(self, pattern):
        found = re.search(pattern, self.first.stdout + self.first.stderr)
        assert found, self.first.stdout + self.first.stderr
        return found[1]

    def succeeds(self, result):
        assert result.status == 0, result.stdout + result.stderr
        return result

    def add(self, pattern):
        return self.succeeds(self.run(*self.flags, *shlex.split(self.advice(pattern))))

    def paste(self):
        return self.succeeds(run_tool(*shlex.split(self.advice(COMMAND))[1:]))

    def assert_computes_as_before(self, run=runtime.run, atol=1e-5, **pinned):
        inputs = runtime.noise(onnx.load(self.fixed))
        expected = runtime.run(self.model, inputs | pinned)
        for actual, wanted in zip(run(self.fixed, inputs), expected, strict=True):
            np.testing.assert_allclose(actual, wanted, atol=atol)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


OTHERS = [f"b{index}" for index in range(8)]
# In each, some dynamic dimension does not reach the Resize.
UNSEEN = {
    "batch": model_text(
        "float[n,3,h,w] x",
        f"m = ReduceMean<axes=[0]>(x) r = Resize<{PLAIN}>(m, , s) y = Relu(r)",
        TWICE,
        opset=17,
    ),
    "other input": model_text(
        "float[1,3,h,w] x, float[n,3,1,1] b",
        f"r = Resize<{PLAIN}>(x, , s) y = Add(r, b)",
        TWICE,
        opset=17,
    ),
    "many inputs": model_text(
        ", ".join(f"float[n,3,1,1] {name}" for name in OTHERS) + ", float[1,3,h,w] x",
        f"r = Resize<{PLAIN}>(x, , s) a0 = Relu(r) "
        + " ".join(f"a{index + 1} = Add(a{index}, {name})" for index, name in enumerate(OTHERS))
        + " y = Relu(a8)",
        TWICE,
        opset=17,
    ),
}


@pytest.mark.parametrize("target", ["qnn-gpu", "qonnx", "finn", "rknn", "nnapi", "webnn"])
@pytest.mark.parametrize("name", UNSEEN)
def test_pins_for_a_static_target_leave_no_dynamic_dimension(name, target, user):
    assert user.start(UNSEEN[name], "--target", target).status == 1
    user.paste()
    for value in onnx.load(user.fixed).graph.input:
        assert all(isinstance(each, int) for each in dimensions_of(value)), value.name


@pytest.mark.parametrize(
    ("target", "environment", "adapter"),
    [("qnn-htp", "qnn", "qnn_htp"), slow("qonnx", "qonnx-1.0", "qonnx")],
)
@pytest.mark.parametrize("name", UNSEEN)
def test_pinned_model_runs_on_the_backend(name, target, environment, adapter, user):
    user.start(UNSEEN[name], "--target", target)
    user.paste()
    with Worker(environment, adapter) as backend:
        # The NPU computes in float16, and the sum of nine inputs is up to 9.
        user.assert_computes_as_before(backend.run, atol=2e-2)


def test_other_targets_get_a_pin_only_for_the_input_that_matters(user):
    text = UNSEEN["many inputs"].replace(PLAIN, 'mode="cubic"').replace("2,2}", "1.7,1.7}")
    user.start(text, "--target", "opencv")
    assert user.advice(COMMAND).endswith("opencv --input-shape x:1,3,256,256")
    user.paste()


def test_input_without_a_shape_is_named_before_any_pin(user):
    text = UNSEEN["other input"].replace("float[n,3,1,1] b", "float[] b")
    user.start(text, "--target", "qnn-htp")
    pin = user.advice("give it one with this option: (.*)").replace("DIMENSIONS", "1,3,1,1")
    user.start(text, "--target", "qnn-htp", *pin.split())
    user.paste()
    assert dimensions_of(onnx.load(user.fixed).graph.input[1]) == [1, 3, 1, 1]


POLICY = model_text(
    "float[n,h,w,3] x",
    """t = Transpose<perm=[0,3,1,2]>(x)
    r = Resize<axes=[2,3], keep_aspect_ratio_policy="not_larger">(t, , , z)
    y = Transpose<perm=[0,2,3,1]>(r)""",
    "int64[2] z = {20,30}",
)
NOT_COMPUTED = ["--ignore", "computed-gather,matmul"]
FRACTION = model_text(
    "float[n,3,h,w] x", 'y = Resize<mode="cubic">(x, , s)', "float[4] s = {1,1,1.7,1.7}"
)


@pytest.mark.parametrize("partly", [[], ["--input-shape", "x:2,?,?,?"]], ids=["free", "batch"])
@pytest.mark.parametrize(
    ("text", "flags", "rule"),
    [
        (FRACTION, ["--opset", 9, *NOT_COMPUTED], "opset-conversion"),
        (
            FRACTION.replace('"": 19', '"": 9').replace(", , s", ", s"),
            ["--opset", 9, *NOT_COMPUTED],
            "wrong-operator",
        ),
        (model_text("float[n,3,h,w] x", LINEAR, TWICE), ["--target", "opencv@5"], "target-advice"),
    ],
    ids=["opset", "operator", "opencv"],
)
def test_pins_end_the_finding_that_suggests_them(text, flags, rule, partly, user):
    first = user.start(text, *flags, *partly)
    assert rule in first.rules
    assert not re.search(COMMAND, user.paste().stdout)
    assert runtime.run(user.fixed, runtime.noise(onnx.load(user.fixed)))[0].size > 0


def test_pins_let_a_policy_lose_its_axes(user):
    assert user.start(POLICY, "--select", "respell").status == 1
    user.paste()
    assert runtime.run(user.fixed, {"x": image(1, 256, 256, 3)})[0].shape == (1, 20, 20, 3)


def test_pins_let_a_node_follow_its_framework(user):
    body = 'y = Resize<mode="linear">(x, s)'
    model = parsed(model_text("float[1,1,h,w] x", body, "float[4] s = {1,1,1.7,1.7}", opset=10))
    assert user.start(model, "--like", "pytorch", "--opset", 10, *NOT_COMPUTED).status == 1
    assert user.advice("help: (the Resize should) ")
    user.paste()


@pytest.mark.parametrize("shape", ["1,3,8,8", "n,3,h,w"])
@pytest.mark.parametrize("flags", [["--target", "opencv@5"], ["--target", "ort"], ["--opset", 9]])
def test_no_pin_is_named_where_none_would_help(shape, flags, user):
    body = SCALES_FROM_DATA.replace("y =", "r =") + ' y = Resize<mode="linear">(r, , unit)'
    result = user.start(model_text(f"float[{shape}] x", body, UNIT), *flags)
    assert result.rules
    assert "--input-" not in result.stdout
    assert not re.search(r"(with|or|add|[:,;]) *$", result.stdout, re.M)


def test_both_cures_for_scales_that_are_fed(user):
    user.start(model_text("float[1,3,8,8] x, float[4] s", LINEAR), "--target", "ort-cpu")
    assert "target-advice" not in user.paste().rules
    user.assert_computes_as_before(s=np.float32([1, 1, 2, 2]))
    assert "target-advice" not in user.add("add '(--target [a-z-]+)'").rules
    assert "Resize" not in operators_of(user.fixed)


def test_pin_that_a_runner_asks_for(user):
    script = user.folder / "static_only.py"
    script.write_text(
        "import pathlib, runpy, sys, onnx\n"
        "for folder in sys.argv[1:]:\n"
        "    image = onnx.load(f'{folder}/model.onnx').graph.input[0]\n"
        "    if not all(axis.dim_value for axis in image.type.tensor_type.shape.dim):\n"
        "        pathlib.Path(folder, 'error.txt').write_text('it is dynamic')\n"
        "        sys.argv.remove(folder)\n"
        f"runpy.run_path('{ROOT}/docs/recipes/runners/run_onnxruntime.py', run_name='__main__')\n"
    )
    text = model_text("float[n,1,h,w] x", LINEAR, TWICE, opset=13)
    flags = ["--runner", f"{sys.executable} {script}", "--input-shape", "x:n,1,6,6"]
    assert user.start(text, *flags, "--select", "respell").status == 1
    user.paste()
    user.assert_computes_as_before()


@pytest.mark.parametrize(
    ("text", "helps"),
    [
        (FRACTION, True),
        (model_text("float[1,3,8,8] x, float[4] s", LINEAR), True),
        (model_text("float[n,3,h,w] x", SCALES_FROM_DATA, UNIT), False),
        (model_text("float[1,3,8,8] x", SCALES_FROM_DATA, UNIT), False),
        (model_text("float[n,3,h,w] x", "c = custom.Op(x) y = Resize(c, , s)", TWICE), False),
    ],
)
def test_survey_suggests_pinning_exactly_where_check_does(text, helps, tmp_path):
    model = save(tmp_path / "model.onnx", text)
    rows = [line for line in run_tool("--survey", model).stdout.splitlines() if "not fixed" in line]
    assert any("needs a fixed shape" in row for row in rows) == helps
    assert rows
    for row in rows:
        checked = run_tool("--check", model, "--target", row.split()[0])
        assert ("needs a fixed shape" in row) == bool(re.search(COMMAND, checked.stdout)), row


@pytest.mark.parametrize(
    ("attributes", "offered"),
    [
        ([PLAIN], {"depth-to-space", "conv-transpose"}),
        (['mode="linear"'], {"matmul"}),
        # MatMul cannot replace the first, nor DepthToSpace the second.
        ([PLAIN, 'mode="linear"'], {"conv-transpose"}),
    ],
)
def test_each_other_replacement_suits_the_whole_model(attributes, offered, user):
    first = user.succeeds(user.start(chain(*attributes), "--target", "qnn-gpu"))
    chosen = user.fixed.read_bytes()
    names = set(re.findall(r"--select ([a-z-]+)", first.stdout))
    assert names >= offered
    for name in names:
        user.add(f"(--select {name})")
        assert user.fixed.read_bytes() != chosen, name
        user.assert_computes_as_before()


def test_newest_release_is_named_in_place_of_the_target(user):
    assert user.start(nodes.model_of(CUBIC, np.float16), "--target", "coreml").status == 1
    user.succeeds(user.run(*user.advice("change the target to '(.*)'").split()))


def test_newest_release_is_named_where_no_pin_makes_the_node_static(user):
    body = """m = ReduceMax<keepdims=0>(x) f = Mul(m, unit) image = Cast<to=7>(f)
        s = Concat<axis=0>(counts, image) y = Resize<mode="cubic">(x, , , s)"""
    model = model_text("float[1,3,8,8] x", body, "float[2] unit = {9,9}, int64[2] counts = {1,3}")
    assert user.start(model, "--target", "opencv").status == 1
    assert "opencv@5" in user.advice("change the target to '(.*)'")


def test_cause_is_the_misreading_that_the_fix_removes(user):
    body = 'y = Resize<mode="nearest", nearest_mode="round_prefer_ceil">(x, , s)'
    model = model_text("float[1,3,4,4] x", body, "float[4] s = {1,1,1.5,1.5}")
    said = user.start(model, "--target", "opencv@4").stdout
    assert "takes an absent coordinate_transformation_mode" in said
    assert "write it as nearest, half_pixel, round_prefer_ceil" in said


def upsample(scale):
    constants = f"float[4] s = {{1,1,{scale},{scale}}}"
    return model_text("float[1,1,5,5] x", 'y = Upsample<mode="linear">(x, s)', constants, opset=9)


def by_pytorch(shape, scale, opset=19):
    node = 'Resize<mode="linear">(x, s)' if opset < 11 else f"Resize<{PLAIN}>(x, , s)"
    constants = f"float[4] s = {{1,1,1,{scale}}}"
    return parsed(model_text(f"float[{shape}] x", f"y = {node}", constants, opset=opset), "pytorch")


STATIC = model_text("float[1,3,4,4] x", LINEAR, TWICE)
CHANNELS = "float[4] s = {1,2,2,2}"
DEFAULT = model_text(
    "float[1,1,4,4] x, float[2] k", f"s = Concat<axis=0>(one, k) {LINEAR}"
).replace("y) ", "y) <float[2] one = {1,1}, float[2] k = {0,0}>")


@pytest.mark.parametrize(
    ("model", "flags", "advice", "rule"),
    [
        (upsample(2), [], r"interpretation, pass '(--opset 11)'", "ambiguous"),
        (upsample(2), ["--sizes", "always"], r"add '(--opset 11)'", "ambiguous"),
        (
            model_text("float[1,3,4,4] x", LINEAR, CHANNELS),
            [],
            r"rewrite the node, pass '(--target \S+)'",
            "unusual-axes",
        ),
        (
            model_text("float[n,c,h,w] x", LINEAR, CHANNELS),
            [],
            r"rewrite the node, pass '(--target \S+)'",
            "unusual-axes",
        ),
        (by_pytorch("1,1,1,4", 2, opset=10), [], r"do so, pass '(--like \w+)'", "unlike-framework"),
        (nodes.model_of(CUBIC), ["--target", "ort-cpu"], r"pass '(--faster)'", "slow-resize"),
        (
            STATIC.replace('"": 19', '"": 21'),
            ["--target", "rknn"],
            r"add '(--opset 19)'",
            "target-refuses",
        ),
        (
            model_text("float[1,3,h,w] x", LINEAR, TWICE),
            ["--target", "directml"],
            r"with '(--target [a-z,-]+)'",
            "target-advice",
        ),
        (
            model_text("float[n,2,h,w] x", "y = Resize(x, , , z)", "int64[4] z = {1,2,12,12}"),
            ["--input-shape", "x:4,2,6,6"],
            r"'(--unsafe-fixes)' would",
            "baked-batch",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_added_option_ends_the_finding(model, flags, advice, rule, user):
    assert rule in user.start(model, *flags).rules
    user.add(advice)
    again = run_tool("--check", user.fixed, *flags)
    assert (again.status, rule in again.rules) == (0, False), again.stdout
    declared = dimensions_of(onnx.load(user.fixed).graph.input[0])
    x = image(*(each if isinstance(each, int) else 4 for each in declared))
    assert runtime.run(user.fixed, {"x": x})[0].size > 0


def parameter_of(path):
    (node,) = (node for node in onnx.load(path).graph.node if node.op_type == "Resize")
    return "sizes" if len(node.input) == 4 else "scales"


@pytest.mark.parametrize(
    ("text", "flags", "advice", "parameter"),
    [
        (STATIC, [], "pass '(--sizes=always)'", "sizes"),
        (upsample(2), ["--sizes", "always"], "add '(--opset 11)'", "sizes"),
        (
            chain(PLAIN, shape="n,3,4,4"),
            ["--input-shape", "x:1,3,4,4"],
            "scales, pass '(--sizes=never)'",
            "scales",
        ),
        (
            chain(PLAIN, shape="n,3,4,4"),
            ["--input-shape", "x:1,3,4,4"],
            "To keep the scales, pass '(--sizes=never)'",
            "scales",
        ),
    ],
)
def test_advice_on_scales_and_sizes(text, flags, advice, parameter, user):
    user.start(text, *flags)
    user.add(advice)
    assert parameter_of(user.fixed) == parameter
    user.assert_computes_as_before()


@pytest.mark.parametrize(
    ("model", "flags", "useless"),
    [
        (upsample(1.5), ["--sizes", "always"], "add '--opset"),
        (upsample(2), ["--sizes", "always", "--opset", 10], "add '--opset"),
        (STATIC, ["--sizes", "always"], "help: to keep the scales"),
        (nodes.model_of(CUBIC), ["--target", "ort-cpu", "--sizes", "never"], "pass '--faster'"),
    ],
    ids=["not exact", "opset given", "sizes given", "would tie"],
)
def test_option_that_would_not_work_is_not_named(model, flags, useless, user):
    result = user.start(model, *flags)
    assert {"scales-to-sizes", "slow-resize"} & set(result.rules)
    assert useless not in result.stdout


def test_sizes_cure_scales_from_shapes_once_allowed(user):
    body = f"""a = Shape(x) b = Shape(k) af = Cast<to=1>(a) bf = Cast<to=1>(b)
        s = Div(bf, af) {LINEAR}"""
    user.start(model_text("float[1,2,h,w] x, float[1,2,p,q] k", body), "--sizes", "never")
    assert user.advice("leave out '(--sizes=never)'")
    user.succeeds(user.run())
    inputs = {"x": image(1, 2, 11, 11), "k": image(1, 2, 13, 13)}
    assert runtime.run(user.fixed, inputs)[0].shape == (1, 2, 13, 13)


def test_default_is_repaired_once_it_is_pinned(user):
    assert user.start(DEFAULT.replace("float[?,?,?,?]", "float[1,1,8,8]")).status == 1
    user.add("repaired with these options: (.*)")
    assert runtime.run(user.fixed, {"x": image(1, 1, 4, 4)})[0].shape == (1, 1, 8, 8)


def test_unsafe_fixes_apply_a_repair_that_a_later_node_may_not_fit(user):
    damaged = "float[3] s = {1.0039216, 1.0039216, 1.992157}"
    body = "r = Resize(x, , s) y = Add(r, w)"
    text = model_text("float[1,1,h] x, float[19] w", body, damaged, "float[?,?,?]")
    assert user.start(text).status == 1
    assert "fixed (repair)" in user.add(r"apply it, pass '(--unsafe-fixes)'").stdout


def test_short_dimension_matches_pytorch_once_it_is_pinned(user):
    user.start(by_pytorch("1,1,1,w", 1.1))
    like = user.advice(r"pass '(--like \w+)' and pin")
    user.succeeds(user.run(*like.split(), "--input-shape", "x:1,1,1,5"))
    x = image(1, 1, 1, 5)
    # PyTorch copies an input whose size does not change.
    np.testing.assert_array_equal(runtime.run(user.fixed, {"x": x})[0], x)


def test_npu_target_keeps_the_dq_next_to_the_resize(user):
    node = Node([1, 3, 4, 4], 19, [1, 1, 2, 2], attributes={"mode": "linear"})
    user.start(nodes.model_of(node, quantization=nodes.Quantization(np.uint8)))
    assert "Max" in operators_of(user.fixed)
    user.succeeds(user.run("--target", user.advice(r"'--target' \(such as (\S+)\)")))
    assert "Max" not in operators_of(user.fixed)
    with Worker("qnn", "qnn_htp") as npu:
        npu.run(user.fixed, runtime.noise(onnx.load(user.fixed)))


def test_faster_works_on_each_backend_that_it_lists(user):
    user.start(STATIC, "--faster")
    names = user.advice("from this list: (.*)").split(", ")
    assert len(names) > 3
    for name in names:
        assert "does nothing" not in user.succeeds(user.run("--faster", "--target", name)).stdout


def test_verbose_says_why_each_replacement_declines(user):
    user.start(nodes.model_of(CUBIC, np.float16), "--target", "finn")
    option = user.advice("'(-v)' says why")
    assert "matmul declines: " in user.run(*user.flags, option).stderr


def test_input_without_a_shape_is_verified_from_a_file(user):
    user.start(model_text("float[] x", LINEAR, TWICE), "--target", "no-resize", "--verify")
    np.save(user.folder / "x.npy", image(1, 3, 4, 4))
    option = user.advice(r"give it with (--verify-input \w+=FILE)")
    words = option.replace("FILE", str(user.folder / "x.npy")).split()
    assert "verified" in user.succeeds(user.run(*user.flags, *words)).stdout


@pytest.mark.parametrize(("option", "known"), [("--target", "qnn-htp"), ("--select", "matmul")])
def test_listing_that_an_error_names(option, known):
    error = run_tool("--check", VALID, option, "nothing-like-it").stderr
    assert known in run_tool(re.search(r"(--list-\w+) shows", error)[1]).stdout


def test_damaged_baseline_is_written_again(tmp_path):
    baseline = tmp_path / "baseline.json"
    run_tool("--check", BROKEN, "--write-baseline", baseline)
    baseline.write_text(baseline.read_text()[:-9])
    error = run_tool("--check", BROKEN, "--baseline", baseline).stderr
    assert (
        run_tool("--check", BROKEN, re.search(r"(--\S+) makes it", error)[1], baseline).status == 0
    )
    assert run_tool("--check", BROKEN, "--baseline", baseline).status == 0


def test_in_place_does_what_the_output_folder_may_not(tmp_path):
    model = tmp_path / "model.onnx"
    model.write_bytes(BROKEN.read_bytes())
    error = run_tool(tmp_path, "--output-dir", tmp_path).stderr
    assert run_tool(tmp_path, re.search(r"or use (--\S+)", error)[1]).status == 0
    assert run_tool("--check", model).status == 0
