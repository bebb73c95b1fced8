"""Reports that stay short, and say what differs."""

import os
import re

import onnx
import pytest

from tests.support import nodes
from tests.support.team import FLOOR, PLAIN, chain, save
from tests.support.text_models import model_text
from tests.support.tool import BROKEN, run_tool

CUBIC = 'mode = "cubic"'


def test_like_findings_are_one_entry(tmp_path):
    model = save(tmp_path / "m.onnx", chain(*[FLOOR] * 6, CUBIC, PLAIN))
    flags = ["--check", model, "--target", "qnn-htp", "--sizes", "never"]
    result = run_tool(*flags)
    assert result.rules == ["target-miscomputes", "target-falls-back"]
    assert (
        "Resize 'Resize_0', and likewise 'Resize_1', 'Resize_2' and 3 more (6 in all)"
        in result.stdout
    )
    assert "7 faults" in result.stdout
    assert run_tool(*flags, "-v").rules.count("target-miscomputes") == 6


def test_a_long_batch_is_by_rule_and_hides_no_tie(tmp_path):
    for index in range(30):
        save(tmp_path / f"in/{index:02}.onnx", chain(FLOOR, FLOOR) if index < 20 else chain(PLAIN))
    flags = [tmp_path / "in", "--output-dir", tmp_path / "out", "--target", "qnn-htp"]
    lines = run_tool(*flags).stdout.splitlines()
    assert lines[0] == "warning[RF503 target-miscomputes]: 40 in 20 models, 40 fixed"
    assert lines[1].split(maxsplit=1) == ["40", "qnn-htp@2.7.0 ignores nearest_mode"]
    assert re.fullmatch(rf"  --> {tmp_path}/in/00.onnx, 01.onnx.* and 1[78] more", lines[2])
    assert [line.split() for line in lines[-3:]] == [
        ["Models", "30"],
        ["clean", "10"],
        ["fixed", "20"],
    ]
    assert len(lines) < 20
    assert "20 models can now take only the declared input shape" in run_tool(*flags, "-q").stdout
    assert run_tool(*flags, "-v").rules.count("target-miscomputes") == 40


def test_each_target_has_its_say_and_an_ignored_one_hides_no_other(tmp_path):
    flags = [
        "--check",
        save(tmp_path / "m.onnx", chain(FLOOR)),
        "--target",
        "qnn-htp,mnn,ncnn,qnn-gpu",
    ]
    (fault,) = [
        each
        for each in run_tool(*flags, "--format", "json").json["models"][0]["findings"]
        if each["complaints"]
    ]
    complaints = {each["target"]: each["code"] for each in fault["complaints"]}
    assert complaints == {"qnn-htp": "RF503", "ncnn": "RF503", "qnn-gpu": "RF501"}
    text = run_tool(*flags).stdout
    assert all(
        each["message"] in text and each["message"] in fault["message"]
        for each in fault["complaints"]
    )
    assert run_tool(*flags, "--ignore", "target-miscomputes", "-q").rules == ["target-refuses"]


def test_what_should_be_and_what_is_computed_never_read_the_same(tmp_path):
    for index, node in enumerate(nodes.confirmed_nodes(15, 150)):
        onnx.save(nodes.model_of(node), tmp_path / f"{index}.onnx")
    # Its first four weights are the same with and without exclude_outside, at the far edge.
    wide = 'y = Resize<mode = "linear", antialias = 1>(x, , s)'
    save(
        tmp_path / "wide.onnx",
        model_text("float[1,1,4001,4001] x", wide, "float[4] s = {1, 1, 0.01, 0.01}"),
    )
    targets = "ort-cpu,qnn-htp,opencv,openvino,mnn,ncnn,tract,directml,litert,webgpu"
    report = run_tool("--check", tmp_path, "--target", targets, "--format", "json").json
    pairs = [
        found.groups()
        for model in report["models"]
        for finding in model["findings"]
        for each in finding["complaints"]
        if (
            found := re.search(
                r"should (?:be|read inputs) (.*); \S+ (?:computes|reads) ([^,]*)", each["message"]
            )
        )
    ]
    assert len(pairs) > 100
    assert [pair for pair in pairs if pair[0] == pair[1]] == []


@pytest.mark.parametrize(
    ("target", "scales", "words"),
    [
        ("mnn", "2, 2", "sample axis 2 from -0.5 to 1 of the input's size, and give the fill 7"),
        (
            "ort-cpu",
            "1, 2",
            "should be the fill 7, as it lies outside the input; ort-cpu computes x[0]",
        ),
    ],
)
def test_a_crop_says_what_differs(tmp_path, target, scales, words):
    body = """y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize",
        extrapolation_value = 7.0>(x, roi, s)"""
    lists = f"float[8] roi = {{0, 0, -0.5, 0, 1, 1, 1, 1}}, float[4] s = {{1, 1, {scales}}}"
    model = save(tmp_path / "m.onnx", model_text("float[1,1,8,8] x", body, lists))
    assert words in run_tool("--check", model, "--target", target).stdout


def test_github_gets_the_worst_ten_of_a_level_and_the_rest_as_a_table(tmp_path):
    for index in range(12):
        save(tmp_path / f"in/a{index}.onnx", chain(CUBIC))
    save(tmp_path / "in/wrong.onnx", chain(FLOOR))
    for index in range(11):
        (tmp_path / f"in/b|`[{index}](x).onnx").write_bytes(BROKEN.read_bytes())
    (tmp_path / "in/z.onnx").touch()
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    flags = ["--check", tmp_path / "in", "--target", "qnn-htp", "--format", "github", "-q"]
    lines = run_tool(
        *flags, variables=os.environ | {"GITHUB_STEP_SUMMARY": str(summary)}
    ).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::warning"] * 10
    assert ("z.onnx" in lines[0], "wrong.onnx" in lines[10]) == (True, True)
    text = summary.read_text()
    rows = [line for line in text.splitlines() if line.startswith(("| error", "| warning"))]
    assert (text.startswith("earlier\n"), len(rows)) == (True, 5)
    assert {(row.count("|"), row.count("`")) for row in rows} == {(5, 4)}
    assert len(run_tool(*flags).stdout.splitlines()) == 25


def test_sarif_fingerprints_are_distinct_and_outlast_renumbering(tmp_path):
    def run_for(first):
        model = save(tmp_path / "m.onnx", chain(FLOOR, FLOOR, CUBIC, first=first))
        return run_tool("--check", model, "--target", "qnn-htp", "--format", "sarif").json["runs"][
            0
        ]

    before, after = (
        [
            each["partialFingerprints"]["primaryLocationLineHash"]
            for each in run_for(first)["results"]
        ]
        for first in (0, 50)
    )
    assert before == after
    assert len(set(before)) == len(before) >= 3
    rules = run_for(0)["tool"]["driver"]["rules"]
    # GitHub's limit.
    assert all(0 < len(rule["fullDescription"]["text"]) <= 1024 for rule in rules)
