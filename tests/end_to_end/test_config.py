"""--config"""

import os

import numpy as np
import onnx
import pytest

from tests.support.tool import VALID, environment_of, run_tool, software_gpu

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
INLINE = ", ".join(PLAIN.splitlines())
DOTTED = "".join(f"tool.onnx-resize-fix.{line}\n" for line in PLAIN.splitlines())
MULTI_LINE = PLAIN.replace('"never"', '"""\nnev\\\n  er"""').replace('"json"', "'''json'''")


@pytest.fixture
def check(tmp_path):
    def run(text, *flags, **options):
        (tmp_path / "c.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        return run_tool("--check", VALID, "--config", tmp_path / "c.toml", *flags, **options)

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
        PLAIN.replace('", "', '" , "'),
        PLAIN.replace("sizes", '"\\u0073izes"'),
        MULTI_LINE,
        MULTI_LINE.replace("\n", "\r\n"),
        f"[tool.onnx-resize-fix]\n{MULTI_LINE}[tool.other]\ntarget = 3\n",
        f'[ tool . "onnx-resize-fix" ]\n{PLAIN}',
        f'name = "x"\n{DOTTED}',
        f"[tool]\nonnx-resize-fix = {{ {INLINE} }}\n",
        f"{DOTTED}help = '''\n[tool.onnx-resize-fix]\ntarget = 'mnn'\n'''\n",
        f"help = '''\n[tool.onnx-resize-fix]\ntarget = 'mnn'\n'''\n[tool.onnx-resize-fix]\n{PLAIN}",
    ],
)
def test_file_means_what_the_flags_do(text, check):
    result = check(text)
    assert (result.status, result.stdout) == (1, run_tool("--check", VALID, *TYPED).stdout)


@pytest.mark.parametrize(
    ("text", "opset"),
    [
        ("opset = 1_3", 13),
        ("opset = ['13']", 13),
        ("tool.onnx-resize-fix.opset = 0x0d", 13),
        ("tool.onnx-resize-fix.opset = 0o15", 13),
    ],
)
def test_whole_number_is_read_as_on_the_command_line(text, opset, tmp_path):
    (tmp_path / "c.toml").write_text(text)
    run_tool(VALID, "-o", tmp_path / "out.onnx", "--config", tmp_path / "c.toml")
    assert onnx.load(tmp_path / "out.onnx").opset_import[0].version == opset


@pytest.mark.parametrize(
    "text", ["verify-atol = {}0.5", "tool.onnx-resize-fix.verify-atol = {}5e-9"]
)
def test_fraction_is_read(text, check):
    assert "verified" in check(text.format("")).stdout
    assert "from 0 up" in check(text.format("-")).stderr


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (rb'"%s/a\\x41\t\"\u00e9#.npy"', 'a\\x41\t"\u00e9#.npy'.encode()),
        (rb"'%s/a\b.npy'", rb"a\b.npy"),
    ],
)
def test_path_keeps_its_bytes(written, name, check, tmp_path):
    (image,) = onnx.load(VALID).graph.input
    shape = [axis.dim_value for axis in image.type.tensor_type.shape.dim]
    with open(tmp_path / os.fsdecode(name), "wb") as file:
        np.save(file, np.ones(shape, np.float32))
    assert "verified" in check(b"verify-input = " + written % bytes(tmp_path)).stdout


@pytest.mark.parametrize(
    "mistake",
    [b"sizes = never", b"opset = 013", b"verify-atol = .5", rb'verify-on = "C:\models"', b"# \xe9"],
)
@pytest.mark.parametrize("table", [b"tool.onnx-resize-fix", b"tool.other"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_what_is_not_toml_gets_the_parsers_error_with_its_line(mistake, table, end, check):
    result = check(end.join([b"[%s]" % table, b"target = ['mnn',", b"'opencv']", mistake, b""]))
    assert (result.status, result.stdout) == (2, "")
    assert "c.toml: line 4: " in result.stderr
    assert "NAME = VALUE" in result.stderr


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
        ("jobs = 2", "each option once"),
        ('runner = "./run"', "--runner belongs on the command line"),
        ('verify-library = "x.so"', "command line"),
        ('target = [["mnn"]]', "cannot hold a list"),
        ("model.x.opset = 13", "unknown section 'model'"),
        ("in-place = true", "command line"),
        ("[tool.other]", "unknown section"),
        ("[onnx-resize-fix]", "under [tool.onnx-resize-fix]"),
        (r'verify-input = "a.npy\u0000b"', "null character"),
    ],
)
def test_mistake_is_laid_at_its_line(line, cause, check):
    result = check(f"# options\njobs = 1\n{line}\n")
    assert result.status == 2
    assert "c.toml: line 3: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(("parts", "cause"), [(20_000, "unknown section"), (400_000, "too many")])
def test_key_of_very_many_parts_is_no_crash(parts, cause, check):
    result = check("a." * parts + "a = 1")
    assert (result.status, cause in result.stderr) == (2, True)


def test_two_spellings_of_one_key_are_refused(check):
    assert (
        "line 2: 'unsafe-fixes' is already set on line 1"
        in check("unsafe_fixes = true\nunsafe-fixes = false").stderr
    )


@pytest.fixture
def plugin(tmp_path):
    """A file that is no plugin, with one that is no ONNX Runtime beside it."""
    for name in ("plugin.so", "libonnxruntime.so"):
        (tmp_path / name).write_text("no library")
    return tmp_path / "plugin.so"


@pytest.mark.parametrize("folder", [".", "below"])
def test_only_a_typed_plugin_path_supplies_onnx_runtime(folder, plugin, check):
    (plugin.parent / folder).mkdir(exist_ok=True)
    plugin = plugin.rename(plugin.parent / folder / plugin.name)
    text = f'verify-on = "{plugin}"'
    assert "plugin does not load in ONNX Runtime 1." in check(text, variables={}).stderr
    typed = check(text, "--verify-on", plugin, variables={}).stderr
    assert "ONNX Runtime does not load" in typed
    assert "options file" not in typed


def test_plugin_path_from_a_file_is_named_before_it_is_loaded(plugin, check):
    note, error = check(f'verify-on = "{os.path.relpath(plugin)}"', "-q").stderr.splitlines()
    assert note.startswith("note: loading the plugin library /")
    assert str(plugin) in os.path.normpath(note.split()[5])
    assert "plugin does not load" in error


@pytest.mark.slow
def test_plugin_path_from_a_file_works(check):
    packages = environment_of("webgpu")
    (plugin,) = packages.glob("lib/python3.??/*/*/libonnxruntime_providers_webgpu.so")
    variables = software_gpu() | {"VIRTUAL_ENV": str(packages)}
    result = check(f'target = "webgpu"\nverify-on = "{plugin}"', variables=variables)
    assert f"alone, on {plugin}" in result.stdout
    assert "verified:" in result.stdout


def test_file_that_is_no_toml_says_so(check, tmp_path):
    assert "UTF-16" in check(PLAIN.encode("utf-16")).stderr
    assert "does not exist" in run_tool("--check", VALID, "--config", tmp_path / "gone").stderr
