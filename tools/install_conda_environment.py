"""Installs a conda environment file with py-rattler, for machines that have no conda."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import RepoDataRecord, VirtualPackage, install, solve


def listed_under(key: str, text: str) -> list[str]:
    """The items of a top-level YAML list; our environment files hold nothing deeper."""
    items: list[str] = []
    inside = False
    for line in text.splitlines():
        if line.startswith("  - "):
            if inside:
                items.append(line.removeprefix("  - ").strip())
        elif line.endswith(":"):
            inside = line == f"{key}:"
    return items


def match_spec(pin: str) -> str:
    """Turns conda's `name=version=build` into rattler's `name version.* build`."""
    if "=" not in pin:
        return pin
    name, version, *build = pin.split("=")
    return " ".join([name, f"{version}.*", *build])


async def packages_for(environment_file: Path) -> list[RepoDataRecord]:
    text = environment_file.read_text()
    return await solve(
        listed_under("channels", text),
        [match_spec(pin) for pin in listed_under("dependencies", text)],
        virtual_packages=VirtualPackage.detect(),
    )


async def main(environment_file: Path, prefix: Path) -> None:
    await install(await packages_for(environment_file), prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
    # With all installed, rattler can still crash the interpreter as that shuts down.
    os._exit(0)
