"""Standard streams that are closed, or that lead to an output."""

import os
import shutil
import subprocess

import pytest

from tests.support.tool import BINARY, BROKEN, on_terminal


@pytest.fixture
def shell(tmp_path):
    """Runs the tool with these arguments and redirections, beside in/a.onnx and in/b.onnx."""
    for folder in ("in", "out"):
        (tmp_path / folder).mkdir()
    for name in ("a.onnx", "b.onnx"):
        shutil.copy(BROKEN, tmp_path / "in" / name)
    # What /dev/stdout is. A tool that replaced this link would harm nothing.
    (tmp_path / "stdout").symlink_to("/proc/self/fd/1")

    def run(words):
        command = ["sh", "-c", f'"$0" {words}', BINARY]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)

    return run


def contents(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.iterdir()))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in/a.onnx -o stdout", "stdout is also standard output"),
        ("in/a.onnx -o stdout > out/a.onnx", "stdout is also standard output"),
        ("in/a.onnx -o out/a.onnx > out/a.onnx", "out/a.onnx is also standard output"),
        ("in --output-dir out > out/b.onnx", "out/b.onnx is also standard output"),
        ("in --in-place >> in/b.onnx", "in/b.onnx is also standard output"),
        ("in/a.onnx -o out/a.onnx >&-", "standard output is closed"),
        ("in/a.onnx -o - >&-", "standard output is closed"),
        ("in --output-dir out >&-", "standard output is closed"),
        ("in --in-place --format json <&- >&-", "standard output is closed"),
        ("- -o out/a.onnx <&-", "standard input is closed"),
    ],
)
def test_is_refused_before_anything_is_written(words, cause, shell, tmp_path):
    done = shell(words)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr.decode()
    assert contents(tmp_path / "out") == b""
    assert contents(tmp_path / "in") == BROKEN.read_bytes() * 2
    assert os.path.islink(tmp_path / "stdout")


@pytest.mark.parametrize("words", ["-o - > out/a.onnx 2>&1", "-o out/a.onnx 2> out/a.onnx"])
def test_output_that_is_standard_error_is_refused(words, shell, tmp_path):
    assert shell(f"in/a.onnx {words}").returncode == 2
    assert contents(tmp_path / "out").startswith(b"error: ")


WRITERS = ["in/a.onnx --in-place", "in --in-place", "in/a.onnx -o out/a", "in --output-dir out"]


def has_written(folder):
    return contents(folder / "in") + contents(folder / "out") != BROKEN.read_bytes() * 2


@pytest.mark.parametrize("words", [*WRITERS, "in --write-baseline out/known.json"])
@pytest.mark.parametrize("form", ["text", "github"])
def test_report_that_fails_after_a_write_is_not_exit_2(words, form, shell, tmp_path):
    done = shell(f"{words} --format {form} > /dev/full")
    assert (done.returncode, has_written(tmp_path)) == (0, True)
    assert b"cannot write the report: No space left" in done.stderr


@pytest.mark.parametrize("words", WRITERS)
@pytest.mark.parametrize("form", ["json", "sarif", "html"])
def test_report_that_fails_at_its_start_stops_the_run(words, form, shell, tmp_path):
    done = shell(f"{words} --format {form} > /dev/full")
    assert (done.returncode, has_written(tmp_path)) == (2, False)
    assert b"cannot write the report: No space left" in done.stderr


@pytest.mark.parametrize(("words", "status"), [("in --in-place", 0), ("in --check", 2)])
def test_failed_step_summary_is_exit_2_only_if_nothing_was_written(
    words, status, shell, monkeypatch
):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "no/such/folder")
    done = shell(f"{words} --format github")
    assert (done.returncode, b"cannot write GITHUB_STEP_SUMMARY" in done.stderr) == (status, True)


def test_failed_text_report_is_exit_2_if_nothing_was_written(shell):
    assert shell("in --check > /dev/full").returncode == 2


def test_terminal_does_not_get_both_the_model_and_the_report():
    assert b"is also standard output" in on_terminal(BROKEN, "-o", "/dev/fd/1")
    assert b"would go to the terminal" in on_terminal(BROKEN, "-o", "-")


@pytest.mark.parametrize("words", ["-o /dev/null > /dev/null", "-o - > /dev/null 2>&1"])
def test_everything_can_be_discarded(words, shell):
    assert shell(f"in/a.onnx {words}").returncode == 0


@pytest.mark.parametrize("closed", ["<&-", "2>&-", "<&- 2>&-"])
@pytest.mark.parametrize("words", ["in --output-dir out -v -j2 --verify", "in/a.onnx -o - -v"])
def test_closed_standard_input_or_error_changes_nothing(words, closed, shell, tmp_path):
    actual = shell(f"{words} {closed}")
    written = contents(tmp_path / "out")
    assert (actual.returncode, actual.stdout) == (0, shell(words).stdout)
    assert written == contents(tmp_path / "out")
