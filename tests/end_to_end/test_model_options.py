"""Options for some of a batch's models."""

import re

import pytest

from tests.support.team import FLOOR, PLAIN, chain, save
from tests.support.tool import run_tool

PATHS = ["m/a.onnx", "m/old/b.onnx", "m/old/deep/c.fp16.onnx"]


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    """The models that fail with an options file. Each does so for qnn-htp, and not for mnn."""
    monkeypatch.chdir(tmp_path)
    for path in PATHS:
        save(tmp_path / path, chain(FLOOR))

    def run(text, *flags, **how):
        (tmp_path / "o.toml").write_text(text, **how)
        result = run_tool(
            "--check", tmp_path / "m", "--config", tmp_path / "o.toml", "--format", "json", *flags
        )
        run.stderr = result.stderr
        models = result.json["models"] if result.stdout else []
        return "".join(each["path"].split("/")[-1][0] for each in models if each["exit_status"])

    return run


@pytest.mark.parametrize(
    ("glob", "names"),
    [
        ("m/*.onnx", "a"),
        ("m/**/*.onnx", "abc"),
        ("*.fp16.onnx", "c"),
        ("m/old", "bc"),
        ("old", "bc"),
        ("./m/old/", "bc"),
        ("**/deep/*", "c"),
        ("[ab].onnx", "ab"),
        ("m/*/?.onnx", "b"),
    ],
)
def test_globs_start_from_the_files_folder(faulty, monkeypatch, glob, names):
    monkeypatch.chdir("m/old")
    assert faulty(f'[models."{glob}"]\ntarget = "qnn-htp"\n') == names
    assert faulty.stderr == ""


def test_the_command_line_wins_and_then_the_last_table(faulty):
    text = """target = "qnn-htp"
        ignore = ["target-miscomputes"]
        [models."m/old"]
        ignore = []
        [models."c.*"]
        target = "mnn"
        """
    assert faulty(text) == "b"
    assert faulty(text, "--target", "qnn-htp") == "bc"


@pytest.mark.parametrize("header", ["", "[tool.onnx-resize-fix]\nfaster = false\n"])
def test_pyproject_with_a_byte_order_mark_and_windows_line_ends(faulty, header):
    text = f"""[tool.onnx-resize-fix.models."a.onnx"]
target = [
  "qnn-htp",
]
[project]
name = "x"
{header}[tool.ruff]
line-length = 9
[tool.onnx-resize-fix.models.'c.*']  # and this one
target = "qnn"
"""
    assert faulty(text, encoding="utf-8-sig", newline="\r\n") == "ac"


def test_a_glob_that_matches_nothing_gets_a_warning(faulty):
    assert faulty('target = "qnn"\n[models."new/*"]\ntarget = "mnn"\n') == "abc"
    assert faulty.stderr.startswith("warning: ")
    assert "o.toml: line 2: the glob 'new/*' matches none" in faulty.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            '[models."none"]\ntraget = "mnn"',
            "line 2: unknown option 'traget'; did you mean 'target'",
        ),
        ('[models."*"]\nrunner = "true"', "line 2: --runner belongs on the command line"),
        ('[models."*"]\nverify-library = "x.so"', "belongs on the command line"),
        ('[models."*"]\nformat = "json"', "line 2: 'format' holds for the whole run"),
        ('[models.a.onnx]\ntarget = "mnn"', "a glob in quotes"),
        ('models = ["a.onnx"]', "a glob in quotes"),
    ],
)
def test_bad_tables_are_refused(faulty, text, cause):
    assert faulty(text) == ""
    assert cause in faulty.stderr


@pytest.mark.parametrize(
    "text",
    [
        '[tool.onnx-resize-fix]\n[models."*"]\ntarget = "qnn"',
        '\ntarget = "qnn"\n[tool.onnx-resize-fix.models."*"]\nfaster = false',
    ],
)
def test_what_looks_like_ours_and_is_not_read_gets_a_warning(faulty, text):
    assert faulty(text, "-q") == ""
    assert re.match("warning: .*o.toml: line 2: .* is not read", faulty.stderr)


def test_the_baseline_is_found_beside_the_file(faulty, monkeypatch):
    run_tool("m/old", "--target", "qnn", "--write-baseline", "known.json")
    monkeypatch.chdir("m")
    assert faulty('target = "qnn"\nbaseline = "known.json"') == "a"


def test_a_pin_is_for_the_models_that_have_its_input(tmp_path):
    for name in ("audio", "image"):
        save(tmp_path / f"in/{name}.onnx", chain(PLAIN, shape="n,3,h,w", name=name))
    flags = [
        tmp_path / "in",
        "--output-dir",
        tmp_path / "out",
        "--target",
        "qnn",
        "--format",
        "json",
    ]
    result = run_tool(*flags, "--input-shape", "imgae:1,3,8,8")
    assert (result.status, "no model" in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()

    result = run_tool(*flags, "--input-shape", "image:1,3,8,8")
    assert [model["status"] for model in result.json["models"]] == ["faulty", "clean"]

    (tmp_path / "in/image.onnx").write_text("damaged")
    result = run_tool(*flags, "--input-shape", "image:1,3,8,8")
    assert (result.status, "image.onnx could not be read" in result.stderr) == (2, True)
