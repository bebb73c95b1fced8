"""Outputs get their permissions as copies do, and a read-only file is never replaced."""

import os
import shutil
import subprocess

import pytest

from tests.end_to_end.test_nothing_lost import obey_permissions, snapshot
from tests.support.external import save_external
from tests.support.tool import BINARY, BROKEN


@pytest.fixture
def run(tmp_path):
    """Runs the tool beside in/model.onnx, its data file in/weights.bin, and the folder out."""
    save_external(tmp_path / "in/model.onnx")
    (tmp_path / "out").mkdir()

    def run(words, umask=0o022, **options):
        command = [BINARY, *words.split()]
        return subprocess.run(
            command, cwd=tmp_path, umask=umask, capture_output=True, check=False, **options
        )

    return run


def modes_in(folder):
    return {path.name: path.stat().st_mode & 0o7777 for path in folder.iterdir()}


@pytest.mark.parametrize("words", ["in/model.onnx -o out/model.onnx", "in --output-dir out"])
@pytest.mark.parametrize("umask", [0o022, 0o077, 0o002])
@pytest.mark.parametrize(
    ("model", "data"), [(0o600, 0o600), (0o644, 0o600), (0o640, 0o666), (0o755, 0o660)]
)
def test_new_files_get_the_permissions_that_cp_gives(model, data, umask, words, run, tmp_path):
    (tmp_path / "in/model.onnx").chmod(model)
    (tmp_path / "in/weights.bin").chmod(data)
    assert run(words, umask).returncode == 0
    subprocess.run(["cp", "-r", "in", "copy"], cwd=tmp_path, umask=umask, check=True)
    assert modes_in(tmp_path / "out") == modes_in(tmp_path / "copy")


def test_read_only_input_gives_an_output_that_the_next_run_can_replace(run, tmp_path):
    for path in (tmp_path / "in").iterdir():
        path.chmod(0o400)
    assert [run("in --output-dir out").returncode for _ in range(2)] == [0, 0]
    assert set(modes_in(tmp_path / "out").values()) == {0o600}


def test_standard_input_passes_on_the_permissions_of_a_file_but_not_of_a_pipe(run, tmp_path):
    private = shutil.copyfile(BROKEN, tmp_path / "private.onnx")
    private.chmod(0o600)
    with private.open("rb") as file:
        run("- -o out/file.onnx", stdin=file)
    run("- -o out/pipe.onnx", input=BROKEN.read_bytes())
    assert modes_in(tmp_path / "out") == {"file.onnx": 0o600, "pipe.onnx": 0o644}


@pytest.mark.parametrize(("source", "old"), [(0o600, 0o664), (0o644, 0o600)])
def test_existing_output_keeps_its_permissions(source, old, run, tmp_path):
    (tmp_path / "in/model.onnx").chmod(source)
    shutil.copyfile(BROKEN, tmp_path / "out/model.onnx").chmod(old)
    assert run("in --output-dir out").returncode == run("in --in-place").returncode == 0
    assert modes_in(tmp_path / "out")["model.onnx"] == old
    assert modes_in(tmp_path / "in")["model.onnx"] == source


@pytest.mark.parametrize("before_start", [None, obey_permissions], ids=["as is", "unprivileged"])
@pytest.mark.parametrize(
    "words",
    [
        "in/model.onnx -o out/model.onnx",
        "in/model.onnx -o out/link",
        "in --output-dir out",
        "out/model.onnx -o out/model.onnx",
        "out --in-place",
        "in/model.onnx -o out/new.onnx --write-baseline out/known.json",
    ],
)
def test_read_only_file_is_not_replaced(words, before_start, run, tmp_path):
    shutil.copyfile(BROKEN, tmp_path / "out/model.onnx").chmod(0o444)
    (tmp_path / "out/known.json").touch(0o444)
    (tmp_path / "out/link").symlink_to("model.onnx")
    before = snapshot(tmp_path / "out")
    done = run(words, preexec_fn=before_start)
    assert (done.returncode, b"it is read-only" in done.stderr) == (2, True)
    assert snapshot(tmp_path / "out") == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")
def test_file_that_only_another_user_may_write_is_not_replaced(run, tmp_path):
    theirs = shutil.copyfile(BROKEN, tmp_path / "out/model.onnx")
    theirs.chmod(0o644)
    os.chown(theirs, 12345, 12345)
    done = run("in --output-dir out", preexec_fn=obey_permissions)
    assert (done.returncode, theirs.read_bytes()) == (2, BROKEN.read_bytes())


def test_read_only_model_that_needs_no_change_passes_in_place(run, tmp_path):
    run("in --output-dir out")
    (tmp_path / "out/model.onnx").chmod(0o444)
    assert run("out --in-place").returncode == 0
