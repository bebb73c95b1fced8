"""--survey."""

import onnx
import pytest

from tests.support import dynamic, nodes
from tests.support.team import FLOOR, PLAIN, chain, save
from tests.support.text_models import model_text
from tests.support.tool import BROKEN, VALID, run_tool


def rows_of(*arguments):
    result = run_tool("--survey", *arguments, "--format", "json")
    assert (result.status, result.json["exit_status"]) == (0, 0), result.stderr
    (model,) = result.json["models"]
    return {row["target"]: row for row in model["survey"]}


def test_verdicts_are_those_of_real_runs(tmp_path):
    static = nodes.confirmed_nodes(15, 24)
    models = [
        *map(nodes.model_of, static[:8]),
        *(each.model() for each in dynamic.made_dynamic(static[8:], 15)),
    ]
    for index, model in enumerate(models):
        onnx.save(model, tmp_path / f"{index}.onnx")
    paths = [tmp_path, BROKEN]
    surveyed = run_tool("--survey", *paths, "--format", "json").json["models"]
    seen = set()
    for column, row in enumerate(surveyed[0]["survey"]):
        flags = [*paths, "--target", row["target"], "--format", "json"]
        real = run_tool(*flags, "--output-dir", tmp_path.with_suffix(".out")).json["models"]
        names = {"clean": "right", "fixed": "fixable", "faulty": "unfixable"}
        verdicts = [model["survey"][column]["verdict"] for model in surveyed]
        assert verdicts == [names[model["status"]] for model in real], row["target"]
        seen.update(verdicts)
    assert len(seen) == 3


def test_rows_count_nodes_and_say_what_was_run(tmp_path):
    rows = rows_of(save(tmp_path / "m.onnx", chain(FLOOR, FLOOR, PLAIN, shape="1,8,200,200")))
    listed = [
        line.split()[0] for line in run_tool("--list-targets").stdout.splitlines() if line[0] != " "
    ]
    assert list(rows) == listed[3:]

    def counts(name):
        return [
            rows[name][key] for key in ("refused", "left_to_cpu", "wrong", "replaced", "unfixable")
        ]

    assert counts("ort-cpu") == [0, 0, 0, 0, 0]
    assert counts("qnn-htp") == [0, 0, 2, 2, 0]
    assert counts("qnn-gpu") == [3, 0, 0, 3, 0]
    assert counts("ort-cuda") == [0, 3, 0, 3, 0]
    # Two nodes, each with 400 indices for two axes.
    assert rows["qnn-htp"]["added_bytes"] in (2 * 2 * 400 * 4, 2 * 2 * 400 * 8)
    assert (rows["qnn-htp"]["added_ms"], type(rows["opencv"]["added_ms"])) == (None, float)
    assert [rows[name]["basis"] for name in ("mnn", "qnn-htp", "coreml")] == [
        "run",
        "some releases run",
        "from its source, not run",
    ]


def test_targets_narrow_it_and_pins_count(tmp_path):
    model = save(tmp_path / "m.onnx", chain(PLAIN, shape="n,3,h,w"))
    assert "needs a fixed shape" in run_tool("--survey", model, "--target", "qnn").stdout
    rows = rows_of(model, "--target", "qnn@2.7,mnn", "--input-shape", "x:1,3,8,8")
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "qnn-htp": "right",
        "mnn": "right",
    }
    assert (rows["qnn-htp"]["basis"], rows["qnn-htp"]["release"]) == ("run", "2.7")


def test_a_folder_gives_a_grid_and_only_an_unreadable_model_fails(tmp_path):
    save(tmp_path / "a.onnx", chain(FLOOR))
    save(tmp_path / "b.onnx", model_text("float[1,1,1,1] x", "y = Relu(x)"))
    flags = ["--survey", tmp_path, "--target", "mnn,qnn-htp,finn"]
    assert run_tool(*flags).status == 0
    (tmp_path / "c.onnx").touch()
    result = run_tool(*flags)
    lines = result.stdout.replace(f"{tmp_path}/", "").splitlines()
    assert lines[:7] == [
        "mnn",
        "   qnn-htp",
        "      finn",
        "|  |  |",
        ".  f  X  a.onnx",
        ".  .  .  b.onnx",
        "?  ?  ?  c.onnx",
    ]
    assert (result.status, lines[10].split()[:4]) == (2, ["qnn-htp", "1", "1", "0"])


@pytest.mark.parametrize(
    "flags", [["-o", "x.onnx"], ["--verify"], ["--format", "sarif"], ["--write-baseline", "b.json"]]
)
def test_options_that_it_would_ignore_are_refused(flags):
    result = run_tool("--survey", VALID, *flags)
    assert (result.status, result.stdout) == (2, "")


def test_json_lists_each_resize_once_with_what_became_of_it(tmp_path):
    text = f"""<ir_version: 9, opset_import: ["": 19, "local": 1]>
    g (float[n,3,4,4] x) => (float[n,3,16,16] y) <float[4] s = {{1, 1, 2, 2}}> {{
      [stays] a = Resize<{PLAIN}>(x, , s)
      b = local.f(a, s) c = local.f(a, s) y = Add(b, c) }}
    <domain: "local", opset_import: ["": 19]>
    f (x, s) => (y) {{ [goes] y = Resize<mode = "cubic">(x, , s) }}"""
    (model,) = run_tool(
        "--check", save(tmp_path / "m.onnx", text), "--target", "directml", "--format", "json"
    ).json["models"]
    keys = ("name", "mode", "input_shape", "output_shape", "result")
    assert [[node[key] for key in keys] for node in model["nodes"]] == [
        ["stays", "nearest", [None, 3, 4, 4], [None, 3, 8, 8], "kept"],
        ["goes", "cubic", [None, 3, 8, 8], [None, 3, 16, 16], "replaced"],
    ]
    assert {each["node_index"] for each in model["findings"] if each["severity"] != "note"} == {1}
