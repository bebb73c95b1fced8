"""Reports fit a terminal, and stay searchable in a pipe."""

from tests.support.team import FLOOR, chain, save
from tests.support.tool import VALID, run_tool
from tools.manual.terminal import COLUMNS, printed_by


def test_lines_fit_and_no_word_is_lost(tmp_path):
    (tmp_path / "m.onnx").write_bytes(VALID.read_bytes())
    wrapped = printed_by("--check m.onnx --target qnn-htp,opencv", tmp_path)
    piped = run_tool("--check", tmp_path / "m.onnx", "--target", "qnn-htp,opencv").stdout
    assert max(map(len, wrapped.splitlines())) <= COLUMNS < len(piped.splitlines()[0])
    assert wrapped.split() == piped.replace(f"{tmp_path}/", "").split()


def test_command_to_copy_stays_on_one_line(tmp_path):
    name = "m" * COLUMNS + ".onnx"
    save(tmp_path / name, chain(FLOOR, shape="1,3,h,w"))
    lines = printed_by(f"--check {name} --target qnn-htp", tmp_path).splitlines()
    assert (
        f"    onnx-resize-fix {name} --check --target qnn-htp --input-shape x:1,3,256,256" in lines
    )
