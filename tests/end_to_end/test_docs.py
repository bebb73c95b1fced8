"""The docs say what the binary does."""

import re
import subprocess

import pytest

from tests.conformance import backend_map
from tests.support.tool import BINARY, ROOT, run_tool
from tools import write_docs

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def first_words(option, column=0):
    lines = run_tool(option).stdout.splitlines()
    return {line.split()[column] for line in lines if not line.startswith(" ")}


@pytest.mark.parametrize("generator", [write_docs, backend_map])
def test_generated_files_are_current(generator):
    for path, contents in generator.generated_files().items():
        assert path.read_bytes() == contents, f"run tools/dev docs to update {path}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_names_only_rules_targets_and_files_that_exist(page):
    text = page.read_text()

    def listed_after(option):
        lists = re.findall(rf"{option} ([a-z][\w@.,-]*\w)", text)
        names = {name.split("@")[0] for names in lists for name in names.split(",")}
        return {name for name in names if not name.endswith(".json")}

    assert set(re.findall(r"RF\d{3}", text)) <= first_words("--list-rules")
    assert listed_after("--(?:select|ignore|explain)") <= first_words("--list-rules", column=1)
    assert listed_after("--target") <= first_words("--list-targets")
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_usage_names_every_option_and_target():
    usage = (ROOT / "docs/usage.md").read_text() + (ROOT / "docs/verify.md").read_text()
    for option in set(re.findall(r"--[a-z-]+", run_tool("--help").stdout)) - {"--help"}:
        assert option in usage
    readme = (ROOT / "README.md").read_text()
    for target in first_words("--list-targets"):
        assert f"`{target}`" in readme


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md"])
def test_page_shows_what_the_tool_prints(tmp_path, page):
    (tmp_path / "models").symlink_to(ROOT / "models")
    shown = re.findall(
        r"^\$ onnx-resize-fix (.*)\n((?:(?!\$ |```).*\n)*)", (ROOT / page).read_text(), re.M
    )
    assert shown
    for arguments, output in shown:
        done = subprocess.run(
            [BINARY, *arguments.split()], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.stdout == output
