"""--write-baseline and --baseline."""

import json
import re
import shutil
import subprocess

import pytest

from tests.support.shared import CORPUS, needs_corpus
from tests.support.team import FLOOR, PLAIN, chain, save
from tests.support.tool import BINARY, BROKEN, ROOT, VALID, run_tool

CEIL = FLOOR.replace('"floor"', '"ceil"')
CHECK = ["--check", "models", "--target", "qnn-htp", "--baseline", "known.json"]
WRITE = ["models", "--target", "qnn-htp", "--write-baseline", "known.json"]


@pytest.fixture
def model(tmp_path, monkeypatch):
    """One with two like faults, which the baseline holds."""
    monkeypatch.chdir(tmp_path)
    path = save(tmp_path / "models/a.onnx", chain(FLOOR, PLAIN, FLOOR))
    assert run_tool(*WRITE).status == 0
    return path


@needs_corpus
def test_a_team_adopts_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CORPUS, "models")
    survey = run_tool("--survey", "models")
    assert (survey.status, "models/exported/yolov8n_op11_static.onnx" in survey.stdout) == (0, True)

    before = run_tool(*CHECK[:4])
    rows = sum(1 + len(line) // 120 for line in before.stdout.splitlines())
    assert (before.status, rows <= 48) == (1, True), before.stdout

    assert run_tool(*WRITE).status == 0
    passing = run_tool(*CHECK)
    assert (passing.status, passing.stderr) == (0, "")

    shutil.copy(BROKEN, "models/new.onnx")
    failing = run_tool(*CHECK)
    assert (failing.status, failing.rules) == (1, ["quantized-scales"])
    assert "models/new.onnx" in failing.stdout


def test_the_file_in_the_manual_is_what_is_written_and_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    shutil.copy(VALID, "models")
    (shown,) = re.findall(r"```json\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
    run_tool(*WRITE)
    assert (tmp_path / "known.json").read_text() == shown
    (tmp_path / "known.json").write_text(shown, encoding="utf-8-sig", newline="\r\n")
    assert run_tool(*CHECK).status == 0


def test_version_1_stays_readable(model):
    entry = {
        "model": "models/a.onnx",
        "rule": "RF503",
        "target": "qnn-htp",
        "count": 2,
        "node": "nearest, half_pixel, floor, scales [1,1,2,2], float32 [1,3,4,4] to [1,3,8,8]",
    }
    stored = {"format": "onnx-resize-fix baseline", "version": 1, "faults": [entry]}
    (model.parents[1] / "known.json").write_text(json.dumps(stored))
    assert run_tool(*CHECK).status == 0


def test_entries_outlast_renumbering_and_another_folder(model, tmp_path, monkeypatch):
    save(model, chain(PLAIN, FLOOR, FLOOR, first=70))
    monkeypatch.chdir("models")
    for path in ("a.onnx", ".", model):
        result = run_tool("--check", path, "--target", "qnn", "--baseline", "../known.json")
        assert (result.status, result.stderr) == (0, "")
        assert "no new faults, 2 in the baseline" in result.stdout


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (chain(FLOOR, FLOOR, FLOOR), []),
        (chain(FLOOR, CEIL), []),
        (chain(FLOOR, FLOOR, shape="1,3,6,6"), []),
        (chain(FLOOR, FLOOR).replace("2, 2}", "2.2, 2.2}"), []),
        (chain(FLOOR, FLOOR), ["--target", "ncnn"]),
    ],
    ids=["one more", "another attribute", "another shape", "another scale", "another target"],
)
def test_a_new_fault_fails(model, text, flags):
    save(model, text)
    assert run_tool(*CHECK, *flags).status == 1


def test_entries_that_no_longer_apply_are_named(model):
    save(model, chain(FLOOR, PLAIN))
    result = run_tool(*CHECK, "--format", "json")
    assert result.status == 0
    assert "no longer applies: RF503 for qnn-htp on nearest" in result.stderr
    assert [entry["code"] for entry in result.json["models"][0]["stale_baseline"]] == ["RF503"]
    # A run that did not look for them says nothing of them.
    assert run_tool("--check", "models", "--baseline", "known.json").stderr == ""

    model.rename("models/b.onnx")
    result = run_tool(*CHECK)
    assert (result.status, "entries for models/a.onnx no longer apply" in result.stderr) == (
        1,
        True,
    )


def test_a_known_fault_is_still_fixed_and_fails_no_format(model):
    result = run_tool(model, "-o", "out.onnx", *CHECK[2:])
    assert (result.status, "2 faults fixed" in result.stdout) == (0, True)
    assert run_tool(*CHECK, "--format", "github", "-q").stdout == ""
    results = run_tool(*CHECK, "--format", "sarif").json["runs"][0]["results"]
    assert [each["level"] for each in results if "suppressions" in each] == ["note", "note"]
    assert "(in the baseline)" in run_tool(*CHECK, "-v").stdout


def test_an_unreadable_model_fails_and_keeps_its_entries(model, tmp_path):
    before = (tmp_path / "known.json").read_text()
    model.write_bytes(b"")
    assert (run_tool(*WRITE).status, run_tool(*CHECK).status) == (2, 2)
    assert (tmp_path / "known.json").read_text() == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ("[\n", "<<<<<<<", "damaged"),
        (":2}", ":-2}", "count"),
    ],
)
def test_a_damaged_file_is_refused_and_can_be_written_again(model, tmp_path, old, new, cause):
    file = tmp_path / "known.json"
    before = file.read_text()
    file.write_text(before.replace(old, new))
    result = run_tool(*CHECK)
    assert (result.status, "known.json" in result.stderr, cause in result.stderr) == (2, True, True)
    assert (run_tool(*WRITE).status, file.read_text()) == (0, before)


def test_writing_for_some_models_keeps_the_others_that_exist(model, tmp_path):
    before = (tmp_path / "known.json").read_text()
    assert run_tool("modles", *WRITE[1:]).status == 2
    assert (tmp_path / "known.json").read_text() == before
    save(tmp_path / "models/b.onnx", chain(CEIL))
    assert (run_tool("models/b.onnx", *WRITE[1:]).status, run_tool(*CHECK).status) == (0, 0)
    model.unlink()
    run_tool(*WRITE)
    assert "a.onnx" not in (tmp_path / "known.json").read_text()


def test_neither_the_baseline_nor_the_report_is_written_over(model, tmp_path):
    before = (tmp_path / "known.json").read_text()
    assert run_tool(model, *CHECK[2:], "-o", "./known.json").status == 2
    assert (tmp_path / "known.json").read_text() == before
    (tmp_path / "link").symlink_to("report.txt")
    with open("report.txt", "w") as report:
        done = subprocess.run([BINARY, *WRITE[:-1], "link"], stdout=report, check=False)
    assert (done.returncode, (tmp_path / "link").is_symlink()) == (2, True)


def test_the_order_of_a_functions_calls_does_not_matter(model):
    def calls(first, second):
        return f"""<ir_version: 9, opset_import: ["": 19, "local": 1]>
        g (float[1,3,4,4] a, float[1,3,6,6] b) => (float[?,?,?,?] ya, float[?,?,?,?] yb)
        <float[4] s = {{1, 1, 2, 2}}>
        {{ y{first} = local.f({first}, s) y{second} = local.f({second}, s) }}
        <domain: "local", opset_import: ["": 19]>
        f (x, s) => (y) {{ y = Resize<{FLOOR}>(x, , s) }}"""

    save(model, calls("a", "b"))
    assert (run_tool(*CHECK).status, run_tool(*WRITE).status) == (1, 0)
    save(model, calls("b", "a"))
    assert run_tool(*CHECK).status == 0


@pytest.mark.parametrize("name", ["models/a.onnx", "notes.txt"])
def test_no_other_file_is_replaced(model, tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    before = (tmp_path / name).read_bytes()
    assert run_tool("models", "--write-baseline", name).status == 2
    assert (tmp_path / name).read_bytes() == before
