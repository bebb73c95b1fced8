"""--diff."""

import re

import onnx
import pytest

from tests.support.team import FLOOR, PLAIN, chain, save
from tests.support.tool import BROKEN, VALID, run_tool

NESTED = """<ir_version: 9, opset_import: ["": 18, "local": 1]>
g (float[1,1,4,4] x, bool c) => (float[1,1,8,8] y, float[1,1,8,8] z) <float[4] s = {1,1,2,2}> {
    y = If(c) <
        then_branch = yes () => (float[1,1,8,8] a) { [inside] a = Resize(x, , s) },
        else_branch = no () => (float[1,1,8,8] b) { b = local.Twice(x) }>
    z = Relu(y)
}
<domain: "local", opset_import: ["": 18]>
Twice (i) => (o) {
    k = Constant<value = float[4] {1,1,2,2}>()
    [called] o = Resize(i, , k)
}"""


def marked(diff, mark):
    return [line[1:].strip() for line in diff.splitlines()[2:] if line.startswith(mark)]


def test_lines_are_onnx_text_for_the_nodes_that_a_run_removes_and_adds(tmp_path):
    model = save(tmp_path / "m.onnx", chain(FLOOR, PLAIN))
    before = model.read_bytes()
    diff = run_tool(model, "--diff", "--target", "no-resize").stdout
    assert (list(tmp_path.iterdir()), model.read_bytes()) == ([model], before)
    assert diff.startswith(f"--- {model}\n+++ {model}\n@@ ")
    run_tool(model, "-o", tmp_path / "fixed.onnx", "--target", "no-resize")

    def outline(node):
        values = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        return node.op_type, list(node.input), list(node.output), values

    for mark, path in (("-", model), ("+", tmp_path / "fixed.onnx")):
        parsed = [onnx.parser.parse_node(each) for each in marked(diff, mark) if each.endswith(")")]
        *changed, kept = onnx.load(path).graph.node
        assert (list(map(outline, parsed)), kept.op_type) == (list(map(outline, changed)), "Sum")


def test_hunks_count_their_lines_and_leave_out_distant_nodes(tmp_path):
    relus = "\n".join(f"t{i + 1} = Relu(t{i})" for i in range(20))
    text = f"""<ir_version: 8, opset_import: ["": 13]>
        g (float[1,1,4,4] x) => (float[1,1,16,16] y) <float[4] s = {{1,1,2,2}}> {{
        t0 = Resize(x, , s)\n{relus}\ny = Resize(t20, , s) }}"""
    diff = run_tool(save(tmp_path / "m.onnx", text), "--diff", "--target", "no-resize").stdout
    hunks = re.findall(r"^@@ -(\d+),(\d+) \+(\d+),(\d+) @@\n((?:[ +-].*\n)+)", diff, re.M)
    assert (len(hunks), "Relu (t10)" in diff) == (2, False)
    shift = 0
    for start, length, new_start, new_length, lines in hunks:
        marks = [line[0] for line in lines.splitlines()]
        assert int(length) == len(marks) - marks.count("+")
        assert int(new_length) == len(marks) - marks.count("-")
        assert int(new_start) - int(start) == shift
        shift += int(new_length) - int(length)


def test_subgraphs_and_functions_are_covered(tmp_path):
    diff = run_tool(save(tmp_path / "m.onnx", NESTED), "--diff", "--target", "no-resize").stdout
    removed = "\n".join(marked(diff, "-"))
    assert ("[inside] a = Resize" in removed, "[called] o = Resize" in removed) == (True, True)
    assert "Relu" not in removed


@pytest.mark.parametrize(
    ("model", "flags", "status", "changes"),
    [
        (BROKEN, [], 1, True),
        (VALID, [], 0, False),
        (VALID, ["--opset", "18"], 0, True),
        (VALID, ["--target", "finn"], 1, False),
        (VALID.with_name("absent.onnx"), [], 2, False),
    ],
)
def test_exit_status_is_that_of_check_and_standard_error_says_why(model, flags, status, changes):
    result = run_tool(model, "--diff", *flags)
    assert result.status == run_tool(model, "--check", *flags).status == status
    assert (bool(result.stdout), bool(result.stderr)) == (changes, changes or status != 0)


def test_names_stay_text_on_one_line(tmp_path):
    model = onnx.load(BROKEN)
    model.graph.node[-1].name = 'a"\n+forged\x1b[2J'
    onnx.save(model, tmp_path / "m.onnx")
    diff = run_tool(tmp_path / "m.onnx", "--diff").stdout
    assert ("forged" in diff, "\n+forged" in diff, "\x1b" in diff) == (True, False, False)


@pytest.mark.parametrize("other", ["--check", "--in-place", "--survey", "--format=json"])
def test_it_excludes_other_modes_and_formats(other):
    result = run_tool(VALID, "--diff", other)
    assert (result.status, "--diff" in result.stderr) == (2, True)
