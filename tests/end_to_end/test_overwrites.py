"""No file that a run reads is written to, under any of its names."""

import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.support.external import save_external
from tests.support.tool import BROKEN, VALID, run_tool

# The options that make a run read the file `read`.
READERS = {
    "options file": ["--config", "read"],
    "baseline": ["--baseline", "read"],
    "input": ["--verify-input", "image=read"],
    "input in a table": ["--config", "table.toml"],
    "expected output": ["--expect", "read"],
    "library": ["--verify-library", "read"],
    "plugin": ["--verify-on", "./read"],
    "runner": ["--runner", "sh read"],
    "model": ["read"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in", "out"):
        os.mkdir(name)
    shutil.copyfile(BROKEN, "in/a.onnx")
    # It is empty, since --write-baseline refuses any other file for its contents alone.
    Path("read").touch()
    Path("table.toml").write_text('[models."a.onnx"]\nverify-input = ["image=read"]')


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(*arguments, cause="which this run reads", **options):
    before = files()
    result = run_tool(*arguments, **options)
    assert (result.status, cause in result.stderr) == (2, True), result.stderr
    assert files() == before


def name_twice(path, how):
    if how == "symbolic link":
        os.symlink(os.path.abspath("read"), path)
    elif how == "hard link":
        os.link("read", path)
    else:
        os.rename("read", path)
        os.symlink(path, "read")


@pytest.mark.parametrize("how", ["symbolic link", "hard link", "read through a link"])
@pytest.mark.parametrize(
    ("reader", "writer"),
    [
        (reader, writer)
        for reader in READERS
        for writer in ("-o", "--output-dir", "--write-baseline")
        # -o takes one model, and --write-baseline is meant to replace the baseline.
        if (reader, writer) not in [("model", "-o"), ("baseline", "--write-baseline")]
    ],
)
def test_file_that_is_read_is_not_written_under_another_name(reader, writer, how):
    path = "out/known.json" if writer == "--write-baseline" else "out/a.onnx"
    name_twice(path, how)
    is_input = (reader, writer, how) == ("model", "--output-dir", "read through a link")
    assert_refused(
        "in/a.onnx",
        *READERS[reader],
        writer,
        "out" if writer == "--output-dir" else path,
        cause="would overwrite the input" if is_input else "which this run reads",
    )


@pytest.mark.parametrize("reader", [name for name in READERS if name != "model"])
def test_file_that_is_read_is_not_the_output(reader):
    assert_refused("in/a.onnx", *READERS[reader], "-o", "out/../read")


def test_step_summary_is_not_appended_to_a_model():
    variables = os.environ | {"GITHUB_STEP_SUMMARY": "in/a.onnx"}
    assert_refused("--check", "in", "--format", "github", variables=variables)


def keep_weights_in(location):
    """Saves in/b.onnx, whose data file is at this location."""
    model = onnx.load(save_external(Path("in/b.onnx")))
    onnx.save(model, "in/b.onnx", save_as_external_data=True, location=location)


def test_data_file_of_another_input_is_not_an_output():
    os.mkdir("in/fixed")
    keep_weights_in("fixed/a.onnx")
    assert_refused("in", "--output-dir", "in/fixed", cause="a data file of in/b.onnx")


def test_model_that_another_one_reads_as_data_is_not_changed_in_place():
    model = onnx.load(VALID)
    tensor = onnx.numpy_helper.from_array(np.zeros(4, np.uint8), "bytes")
    onnx.external_data_helper.set_external_data(tensor, "a.onnx", 0, 4)
    tensor.ClearField("raw_data")
    model.graph.initializer.append(tensor)
    Path("in/b.onnx").write_bytes(model.SerializeToString())
    assert_refused("in", "--in-place", cause="a data file of in/b.onnx")


def test_baseline_is_not_also_an_output():
    output = os.path.abspath("out/both")
    assert_refused("in/a.onnx", "-o", output, "--write-baseline", "out/both", cause="both be")


def test_baseline_does_not_replace_a_data_file_that_the_run_has_copied():
    save_external(Path("in/b.onnx"))
    result = run_tool("in", "--output-dir", "out", "--write-baseline", "out/weights.bin")
    assert (result.status, "which is no baseline" in result.stderr) == (1, True)
    assert Path("out/weights.bin").read_bytes() == Path("in/weights.bin").read_bytes()


@pytest.mark.parametrize("words", ["in/a.onnx -o in/a.onnx", "in --in-place"])
def test_model_is_still_replaced_by_its_own_result(words):
    os.symlink("a.onnx", "in/latest.onnx")
    assert run_tool(*words.split()).status == 0
    assert run_tool("--check", "in").status == 0
