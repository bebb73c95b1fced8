"""Writes the files that are made from other sources: the rules, the map and the sample models."""

import subprocess
from pathlib import Path

import onnx

from tests.conformance import backend_map

ROOT = Path(__file__).resolve().parents[1]

INTRODUCTION = """# Rules

`onnx-resize-fix --explain RULE` prints the same text; `tools/dev docs` writes this page from it.
Errors and warnings are faults, and decide the exit status. Notes do not. The kind `form` is a
replacement: one way to rewrite a node for a target.

| Code | Name | Kind | Finds |
|---|---|---|---|
"""


def ask(*arguments: str) -> str:
    command = [str(ROOT / "build/bin/onnx-resize-fix"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def rules_page() -> str:
    rules = [line.split(maxsplit=3) for line in ask("--list-rules").splitlines()]
    rows = [
        f"| {code} | [{name}](#{code.lower()}-{name}) | {kind} | {summary} |\n"
        for code, name, kind, summary in rules
    ]
    return (
        INTRODUCTION + "".join(rows) + "".join("\n" + ask("--explain", rule[0]) for rule in rules)
    )


def generated_files() -> dict[Path, bytes]:
    files = {ROOT / "docs/rules.md": rules_page().encode()}
    for text in (ROOT / "models").glob("*.onnxtxt"):
        files[text.with_suffix(".onnx")] = onnx.parser.parse_model(
            text.read_text()
        ).SerializeToString()
    return files


if __name__ == "__main__":
    for path, contents in (generated_files() | backend_map.generated_files()).items():
        path.write_bytes(contents)
