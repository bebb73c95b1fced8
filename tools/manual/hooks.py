"""Gives the manual's site the README as its first page, and the changelog."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[2]
PAGES_FROM_ROOT = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
LINK = re.compile(r"\[([^\]]*)\]\(([^)#]+)(#[^)]*)?\)")


def on_files(files: Any, config: Any) -> Any:
    for source, page in PAGES_FROM_ROOT.items():
        text = (ROOT / source).read_text(encoding="utf-8")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Links are written for the repository. One to a file that the site lacks becomes text."""
    folder = ROOT if page.file.src_uri in PAGES_FROM_ROOT.values() else ROOT / "docs"

    def within_site(link: re.Match[str]) -> str:
        text, path, anchor = link.groups("")
        file = (folder / path).resolve()
        if file.is_relative_to(ROOT / "docs"):
            return f"[{text}]({file.relative_to(ROOT / 'docs').as_posix()}{anchor})"
        moved = PAGES_FROM_ROOT.get(file.name) if file.parent == ROOT else None
        return f"[{text}]({moved}{anchor})" if moved else text

    # The pages of the rules link only to each other and to the manual.
    return markdown if "/" in page.file.src_uri else LINK.sub(within_site, markdown)
