"""Writes a page for each rule from `--explain`, and from what the tool does with its example."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import onnx

from tests.support.tool import ROOT, run_tool
from tools.manual.terminal import printed_by

INDEX = """# Rules

Errors and warnings are faults, and decide the exit status. Notes do not. A *replacement* is one way
to rewrite a node for a target. `onnx-resize-fix --explain RULE` explains a rule in the terminal.

| Rule | Kind | Finds |
|---|---|---|
"""
EXPLANATION = re.compile(
    r"## .*?\n\n.*?\n\n(?P<why>.*?)\nAn example(?:, with `(?P<options>.*?)`)?:\n\n"
    r"```\n(?P<model>.*?)```\n(?:\n```python\n(?P<script>.*?)```\n)?",
    re.S,
)
LONGEST_DIFF = 30


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    kind: str
    summary: str

    @property
    def is_replacement(self) -> bool:
        return self.kind == "form"

    def is_shown_by(self, finding: str) -> bool:
        return (f"[{self.name}]" if self.is_replacement else f"[{self.code} ") in finding


def listed_rules() -> list[Rule]:
    return [Rule(*line.split(maxsplit=3)) for line in run_tool("--list-rules").stdout.splitlines()]


def run_example(model: str, options: str, script: str) -> tuple[list[str], list[str]]:
    """The findings, and the lines of the diff."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.onnx").write_bytes(onnx.parser.parse_model(model).SerializeToString())
        if script:
            subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
        findings = printed_by(f"--check model.onnx {options}", folder, "opencv-4").split("\n\n")
        diff = printed_by(f"--diff model.onnx {options}", folder, "opencv-4").splitlines()
    return findings, diff[3:]


def page_of(rule: Rule) -> str:
    parts = EXPLANATION.fullmatch(run_tool("--explain", rule.code).stdout)
    assert parts, f"the explanation of {rule.name} has another layout"
    why, options, model, script = parts.groups("")
    findings, diff = run_example(model, options, script)
    finding = next(filter(rule.is_shown_by, findings), None)
    assert finding, f"the example of {rule.name} does not show it"
    if len(diff) > LONGEST_DIFF:
        diff[LONGEST_DIFF:] = [f" ... and {len(diff) - LONGEST_DIFF} more lines"]
    command = f"onnx-resize-fix --check model.onnx {options}".rstrip()
    changes = "\n".join(diff)
    sections = [
        f"# {rule.code} {rule.name}",
        "<!-- `tools/dev docs` writes this page from the rule's source file. -->",
        "## What it writes" if rule.is_replacement else "## What it finds",
        f"{rule.summary}." + ("" if rule.is_replacement else f" Severity: {rule.kind}."),
        "## Where it applies" if rule.is_replacement else "## Why it matters",
        why.strip(),
        "## Example",
        f"```\n{model}```",
        *([f"With the files that this writes:\n\n```python\n{script}```"] if script else []),
        f"`{command}` reports:\n\n```\n{finding}\n```",
        "## The fix",
        "With `-o fixed.onnx` in place of `--check`, the model changes like this:\n\n"
        f"```diff\n{changes}\n```"
        if diff
        else "The tool does not change this model.",
        "[All rules](../rules.md)",
    ]
    return "\n\n".join(sections) + "\n"


def generated_files() -> dict[Path, bytes]:
    rules = listed_rules()
    rows = [
        f"| [{rule.code} {rule.name}](rules/{rule.name}.md) "
        f"| {'replacement' if rule.is_replacement else rule.kind} "
        f"| {rule.summary.removeprefix('Replacement: ')} |\n"
        for rule in rules
    ]
    pages = {ROOT / f"docs/rules/{rule.name}.md": page_of(rule).encode() for rule in rules}
    return pages | {ROOT / "docs/rules.md": (INDEX + "".join(rows)).encode()}
