"""The docs say what the binary does."""

import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.tool import BINARY, ROOT, python_of, run_tool
from tools import write_docs
from tools.manual.terminal import variables_with
from tools.packaging import metadata

PAGES = [*write_docs.PAGES, ROOT / "CONTRIBUTING.md", *ROOT.glob("tests/*/README.md")]
# What stands in for the reader's model.
MODEL = """<ir_version: 9, opset_import: ["": 19]>
    g (float[n,3,h,w] image) => (float[n,3,?,?] mask) <float[4] scales = {1,1,2,2}> {
        mask = Resize<mode="linear", coordinate_transformation_mode="half_pixel">(image, , scales)
    }"""
# These need a device, or take a minute. test_write_profile.py runs the last but one.
NOT_RUN = ("--verify-on coreml", "libQnnGpu.so", "--write-profile", "run_tvm.py")


def first_words(option, column=0):
    lines = run_tool(option).stdout.splitlines()
    return {line.split()[column] for line in lines if not line.startswith(" ")}


def commands_in(page):
    """Those in blocks of code and in tables, but not the summary of the usage."""
    text = page.read_text().replace("\\\n", "")
    blocks = re.findall(r"^```\n(.*?)^```", text, re.S | re.M)[page.name == "usage.md" :]
    commands = re.findall(r"^ *(onnx-resize-fix .*)", "".join(blocks), re.M)
    return commands + re.findall(r"\| `(onnx-resize-fix .*)` \|", text)


@pytest.mark.parametrize("name", write_docs.GENERATORS)
def test_generated_files_are_current(name):
    """A rule's page cannot be written unless its example shows that rule."""
    for path, contents in write_docs.GENERATORS[name]().items():
        assert path.read_text("latin-1") == contents.decode("latin-1"), "run tools/dev docs"


def test_each_rule_has_one_page():
    pages = {page.stem for page in (ROOT / "docs/rules").iterdir()}
    assert pages == first_words("--list-rules", column=1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page_names_only_rules_targets_and_files_that_exist(page):
    text = page.read_text()

    def listed_after(option):
        lists = re.findall(rf"{option} ([a-z][\w@.,-]*\w)", text)
        names = {name.split("@")[0] for names in lists for name in names.split(",")}
        return {name for name in names if not name.endswith(".json")}

    assert set(re.findall(r"RF\d{3}", text)) <= first_words("--list-rules")
    assert listed_after("--(?:select|ignore|explain)") <= first_words("--list-rules", column=1)
    assert listed_after("--target") <= first_words("--list-targets")
    for link, anchor in re.findall(r"\]\(([^)#]*)(?:#([^)]*))?\)", text):
        linked = page.parent / link if link else page
        assert linked.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_manual_names_every_option_and_target():
    usage = (ROOT / "docs/usage.md").read_text() + (ROOT / "docs/verify.md").read_text()
    for option in set(re.findall(r"--[a-z-]+", run_tool("--help").stdout)) - {"--help"}:
        assert option in usage
    for target in first_words("--list-targets"):
        assert f"`{target}`" in (ROOT / "docs/backends.md").read_text()


@pytest.fixture
def folder(tmp_path):
    """The files that the manual's commands name."""
    shutil.copytree(ROOT / "models", tmp_path / "models")
    shutil.copy(ROOT / "docs/tutorial/segmenter.onnx", tmp_path)
    shutil.copy(ROOT / "profiles/tvm.json", tmp_path / "my-board.json")
    model = onnx.parser.parse_model(MODEL)
    for name in ("model", "converted", "yolov8n"):
        onnx.save(model, tmp_path / f"{name}.onnx")
    image = np.random.default_rng(0).random((1, 3, 8, 8), np.float32)
    np.savez(tmp_path / "inputs.npz", image=image)
    np.save(tmp_path / "x.npy", image)
    np.save(tmp_path / "y.npy", runtime.run(model, {"image": image})[0])
    (tmp_path / ".local/share/bash-completion/completions").mkdir(parents=True)
    return tmp_path


@pytest.mark.parametrize("page", filter(commands_in, write_docs.PAGES), ids=lambda page: page.name)
def test_shown_commands_run(page, folder):
    variables = variables_with("opencv-5")
    variables |= {"HOME": str(folder), "PATH": f"{BINARY.parent}:{variables['PATH']}"}
    options = set(re.findall(r"--[a-z-]+", run_tool("--help").stdout))
    for command in commands_in(page):
        if any(words in command for words in NOT_RUN):
            assert set(re.findall(r"--[a-z-]+", re.sub("'.*'", "", command))) <= options
            continue
        done = subprocess.run(
            command.removesuffix("| man -l -"),
            shell=True,
            cwd=folder,
            env=variables,
            capture_output=True,
            text=True,
        )
        # The stand-in is dynamic, which is a fault on an NPU.
        assert done.returncode in (0, 1), f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_shown_python_runs(page, folder):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    start = f"import onnx_resize_fix; onnx_resize_fix.BINARY = {str(BINARY)!r}\n"
    variables = variables_with("opencv-5") | {"PYTHONPATH": str(ROOT / "tools/packaging")}
    subprocess.run([sys.executable, "-c", start + script], cwd=folder, env=variables, check=True)
    assert run_tool("--check", folder / "fixed.onnx", "--target", "opencv@5").status == 0


@pytest.mark.slow
def test_tutorial_model_is_what_its_script_exports(tmp_path):
    script = ROOT / "docs/tutorial/export.py"
    subprocess.run([python_of("pytorch-2.14"), script], cwd=tmp_path, check=True)
    assert onnx.load(tmp_path / "segmenter.onnx") == onnx.load(script.with_name("segmenter.onnx"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """MkDocs fails on a link to a page or a heading that does not exist."""
    folder = tmp_path_factory.mktemp("manual")
    subprocess.run([ROOT / "tools/dev", "manual", folder], check=True)
    return folder


def test_site_can_be_searched_and_loads_nothing_from_another(site):
    assert "Antialiasing is not supported" in (site / "search/search_index.json").read_text()
    for page in site.rglob("*.html"):
        assert not re.search(r'<(link|script|img)[^>]*(href|src)="(https?:)?//', page.read_text())


def test_readme_of_the_wheel_links_only_to_the_published_manual(site):
    assert "](" not in metadata.readme_for("")
    links = re.findall(r"\]\(([^)#]*)", metadata.readme_for("https://example.org/manual/"))
    assert len(links) > 20
    for link in links:
        assert (site / link.removeprefix("https://example.org/manual/")).exists(), link
