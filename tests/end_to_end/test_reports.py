"""JSON, SARIF and GitHub's annotations."""

import json
import subprocess
import sysconfig
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import onnx
import pytest

from tests.support.tool import BINARY, BROKEN, ROOT, VALID, run_tool

HOSTILE = 'a"b\\\n::error::c%0A,\x1b'


@pytest.fixture
def batch(tmp_path):
    """A model with a hostile name inside and out, a valid one, and one that cannot be read."""
    model = onnx.load(BROKEN)
    model.graph.node[-1].name = HOSTILE + "~"
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a, b::c\n%.onnx").write_bytes(
        model.SerializeToString().replace(b"\x1b~", b"\x1b\xff")
    )
    (folder / "b.onnx").write_bytes(VALID.read_bytes())
    (folder / "c.onnx").touch()
    return folder


def valid_json(*arguments):
    result = run_tool(*arguments, "--format", "json")
    # Closed, so that a field which the schema does not know fails too.
    schema = (
        (ROOT / "docs/report.schema.json")
        .read_text()
        .replace('"required"', '"additionalProperties": false, "required"')
    )
    jsonschema.validate(result.json, json.loads(schema))
    assert result.json["exit_status"] == result.status
    assert result.stdout.isascii()
    return result.json


def test_json_holds_findings_and_errors(batch):
    hostile, valid, empty = valid_json("--check", batch)["models"]
    assert [model["status"] for model in (hostile, valid, empty)] == ["faulty", "clean", "failed"]
    assert hostile["path"] == str(batch / "a, b::c\n%.onnx")
    finding = hostile["findings"][0]
    assert finding["node"] == {"op": "Resize", "name": HOSTILE + "\ufffd", "output": "larger"}
    assert (finding["code"], finding["fix"]["kind"], finding["fixable"], finding["fixed"]) == (
        "RF201",
        "repair",
        True,
        False,
    )
    assert empty["error"] == "the file is empty"


def test_json_says_what_was_written_and_verified(tmp_path):
    (model,) = valid_json(BROKEN, "-o", tmp_path / "out.onnx", "--verify")["models"]
    assert (model["status"], model["output"]) == ("fixed", str(tmp_path / "out.onnx"))
    assert (model["findings"][0]["fixed"], model["verification"]["verdict"]) == (True, "verified")

    (model,) = valid_json(BROKEN, "-o", tmp_path / "nowhere/out.onnx")["models"]
    assert (model["status"], model["output"], model["findings"][0]["fixed"]) == (
        "failed",
        None,
        False,
    )


def test_report_goes_to_standard_error_when_the_model_takes_standard_output():
    done = subprocess.run(
        [BINARY, BROKEN, "-o", "-", "--format", "json"], capture_output=True, check=True
    )
    assert json.loads(done.stderr)["models"][0]["output"] == "-"
    assert onnx.load_from_string(done.stdout).graph.node


def test_report_that_cannot_be_written_exits_2():
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [BINARY, "--check", VALID, "--format", "json"],
            stdout=full,
            stderr=subprocess.PIPE,
            check=False,
        )
    assert (done.returncode, b"cannot write the report" in done.stderr) == (2, True)


def test_sarif_fits_its_schema(batch):
    log = run_tool("--check", batch, "--format", "sarif").json
    jsonschema.validate(
        log, json.loads(Path(sysconfig.get_path("purelib"), "sarif-schema.json").read_text())
    )
    (run,) = log["runs"]
    assert {result["ruleId"] for result in run["results"]} <= {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
    first, *_, last = run["results"]
    (location,) = first["locations"]
    assert (first["ruleId"], first["level"]) == ("RF201", "error")
    assert (
        unquote(location["physicalLocation"]["artifactLocation"]["uri"])
        == f"file://{batch}/a, b::c\n%.onnx"
    )
    assert location["logicalLocations"][0]["name"] == HOSTILE + "\ufffd"
    assert (last["ruleId"], last["message"]["text"]) == ("failed", "the file is empty")
    assert run["invocations"] == [{"executionSuccessful": True, "exitCode": 2}]


def test_github_gets_one_command_a_finding_whatever_the_names(batch):
    stopped, found = run_tool("--check", batch, "--format", "github", "-q").stdout.splitlines()
    properties, message = found.removeprefix("::error ").split("::", maxsplit=1)
    assert properties == rf"file={batch}/a%2C b%3A%3Ac\x0a%25.onnx,title=RF201 quantized-scales"
    assert r"""Resize 'a"b\\x0a::error::c%250A,\x1b\xff'""" in message
    assert stopped == f"::error file={batch}/c.onnx,title=failed::{batch}/c.onnx: the file is empty"


def test_github_shows_what_was_fixed_as_a_notice(tmp_path):
    lines = run_tool(BROKEN, "-o", tmp_path / "out.onnx", "--format", "github").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["::notice", "::notice"]
