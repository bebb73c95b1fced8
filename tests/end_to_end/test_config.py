"""--config"""

import pytest

from tests.support.tool import VALID, run_tool

TYPED = [
    "--target",
    "qnn-htp,ort-cpu@1.26",
    "--sizes",
    "never",
    "--unsafe-fixes",
    "--format",
    "json",
]
PLAIN = (
    'target = ["qnn-htp", "ort-cpu@1.26"]\nsizes = "never"\nunsafe-fixes = true\nformat = "json"\n'
)


@pytest.fixture
def check(tmp_path):
    def run(text, *flags):
        (tmp_path / "c.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        return run_tool("--check", VALID, "--config", tmp_path / "c.toml", *flags)

    return run


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("unsafe-fixes", "unsafe_fixes")
        .replace('"', "'")
        .replace(" = ", "\t=")
        .rstrip(),
        PLAIN.replace('["qnn-htp", ', '[  # NPU\n  "qnn-htp", # [x]\n').replace('26"]', '26",\n]')
        + "ignore = []",
        PLAIN.replace('["qnn-htp", "ort-cpu@1.26"]', '"qnn-htp,ort-cpu@1.26"'),
        f'[project]\nname = "x"\n[tool.onnx-resize-fix]\n{PLAIN}\n[tool.other]\ntarget = 3\n',
    ],
)
def test_file_means_what_the_flags_do(text, check):
    result = check(text)
    assert (result.status, result.stdout) == (1, run_tool("--check", VALID, *TYPED).stdout)


def test_command_line_wins(check):
    assert check(PLAIN, "--target", "generic").json["exit_status"] == 0


def test_list_of_shapes_keeps_its_commas(check):
    assert "it has 4" in check('input-shape = ["image:1,3"]').stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('targt = "mnn"', "did you mean 'target'"),
        ('target = "mmn"', "did you mean 'mnn'"),
        ('target = "mnn', "straight quotes"),
        ("target = \u201cmnn\u201d", "straight quotes"),
        ('target = ["mnn"', "straight quotes"),
        ("target =", "straight quotes"),
        ("target: mnn", "NAME = VALUE"),
        ("verify", "NAME = VALUE"),
        ('verify = "perhaps"', "true or false"),
        ('sizes = "often"', "often"),
        ('opset = "new"', "opset"),
        ("opset = 3", "from 7"),
        ("jobs = 2", "already set on line 2"),
        ("in-place = true", "command line"),
        ("[tool.other]", "unknown section"),
    ],
)
def test_mistake_is_laid_at_its_line(line, cause, check):
    result = check(f"# options\njobs = 1\n{line}\n")
    assert result.status == 2
    assert "c.toml: line 3: " in result.stderr
    assert cause in result.stderr


def test_file_that_is_no_toml_says_so(check, tmp_path):
    assert "UTF-16" in check(PLAIN.encode("utf-16")).stderr
    assert "does not exist" in run_tool("--check", VALID, "--config", tmp_path / "gone").stderr
