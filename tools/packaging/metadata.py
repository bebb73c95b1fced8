"""The wheel's version, README and links, for scikit-build-core.

A package index has none of the files that the README links to. With MANUAL_URL, the address of
the published manual, the links lead there. Without it they become plain text.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r"(!?)\[([^\]]*)\]\(([^)#]*)(#[^)]*)?\)")


def address_in_manual(path: str) -> str | None:
    """Where MkDocs puts a file of the repository, if the manual has it."""
    if path == "CHANGELOG.md":
        return "changelog/"
    return re.sub(r"\.md$", "/", path.removeprefix("docs/")) if path.startswith("docs/") else None


def readme_for(manual: str) -> str:
    def absolute(link: re.Match[str]) -> str:
        mark, text, path, anchor = link.groups("")
        address = address_in_manual(path)
        if manual and address:
            return f"{mark}[{text}]({manual}{address}{anchor})"
        return "" if mark else text

    return LINK.sub(absolute, (ROOT / "README.md").read_text(encoding="utf-8"))


def dynamic_metadata(_settings: Mapping[str, Any], _project: Mapping[str, Any]) -> dict[str, Any]:
    manual = os.environ.get("MANUAL_URL", "")
    (version,) = re.findall(
        r"project\(onnx-resize-fix VERSION ([0-9.]+)", (ROOT / "CMakeLists.txt").read_text()
    )
    urls = {"Documentation": manual, "Changelog": f"{manual}changelog/"} if manual else {}
    if source := os.environ.get("SOURCE_URL"):
        urls |= {"Source": source, "Issues": f"{source}/issues"}
    return {
        "version": version,
        "readme": {"content-type": "text/markdown", "text": readme_for(manual)},
        "urls": urls,
    }
