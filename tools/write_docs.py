"""Writes what is made from other sources: rule pages, shown output, results and sample models."""

from pathlib import Path

import onnx

from tests.conformance import backend_map
from tests.support.tool import ROOT
from tools.manual import rules
from tools.manual.terminal import SHOWN, with_current_output

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def sample_models() -> dict[Path, bytes]:
    texts = [*(ROOT / "models").glob("*.onnxtxt"), ROOT / "tools/web/sample.onnxtxt"]
    return {
        text.with_suffix(".onnx"): onnx.parser.parse_model(text.read_text()).SerializeToString()
        for text in texts
    }


def pages_with_output() -> dict[Path, bytes]:
    texts = {page: page.read_text() for page in PAGES}
    return {
        page: with_current_output(text).encode()
        for page, text in texts.items()
        if SHOWN.search(text)
    }


GENERATORS = {
    "sample models": sample_models,
    "rules": rules.generated_files,
    "results": backend_map.generated_files,
    "shown output": pages_with_output,
}

if __name__ == "__main__":
    for generate in GENERATORS.values():
        for path, contents in generate().items():
            path.write_bytes(contents)
