"""Runs clang-tidy on a whole folder at a time, and checks that each file also compiles alone.

Most of clang-tidy's time goes into the headers of other libraries, so it reads the files of each
unity source as one. Their text is joined, and not included, because some checks and warnings look
only at the main file. Each finding is then given its real file and line.
"""

import argparse
import bisect
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Nearly every file includes these, so they are parsed once.
COMMON_HEADERS = ["algorithm", "filesystem", "fmt/format.h", "fmt/ranges.h", "onnx/onnx_pb.h"]
# In joined text, a use in one file would hide an unused declaration in another. So these checks run
# again on each file that has such a declaration.
CHECKS_OF_ONE_FILE = "-*,misc-unused-using-decls,misc-unused-alias-decls"
DECLARATION = re.compile(r"\busing [\w:]*::|\bnamespace \w+ =")


@dataclass
class Unit:
    """The files that the build compiles as one."""

    files: list[Path]
    flags: list[str]


def units_in(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        files = [source]
        if source.parent.name == "Unity":
            files = [Path(name) for name in re.findall(r'#include "(.*)"', source.read_text())]
        # The standard library must be the one of the build's compiler.
        toolchain = Path(words[0]).parents[1]
        (gcc,) = toolchain.glob("lib/gcc/*/*/")
        system = [f"--gcc-install-dir={gcc}", f"--sysroot={toolchain / gcc.parent.name}/sysroot"]
        flags = [*words[1 : words.index("-o")], *system, "-Wno-unknown-warning-option"]
        units.append(Unit([file.resolve() for file in files], flags))
    return units


def failure_of(*command: str | Path) -> str:
    """What the command printed if it failed, and otherwise nothing."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode == 0:
        return ""
    return f"{done.stdout}{done.stderr}{Path(command[0]).name} exited with {done.returncode}\n"


def tidy(unit: Unit, joined: Path, linters: Path) -> str:
    text, first_lines = "", []
    for file in unit.files:
        first_lines.append(text.count("\n") + 1)
        text += file.read_text() + "\n"
    joined.write_text(text)

    def real_place(match: re.Match[str]) -> str:
        index = bisect.bisect_right(first_lines, int(match[1])) - 1
        return f"{unit.files[index]}:{int(match[1]) - first_lines[index] + 1}"

    printed = failure_of(linters / "clang-tidy", "--quiet", joined, "--", *unit.flags)
    return re.sub(re.escape(str(joined)) + r":(\d+)", real_place, printed)


def check_alone(file: Path, flags: list[str], linters: Path) -> str:
    """Shows that the file includes what it needs, and uses what it declares."""
    if DECLARATION.search(file.read_text()):
        checks = f"--checks={CHECKS_OF_ONE_FILE}"
        return failure_of(linters / "clang-tidy", "--quiet", checks, file, "--", *flags)
    return failure_of(linters / "clang++", *flags, "-fsyntax-only", file)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linters", type=Path, help="the folder of clang-tidy and clang++")
    parser.add_argument("build", type=Path, help="a configured build folder inside the checkout")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    linters, build = arguments.linters, arguments.build.resolve()
    wanted = {file.resolve() for file in arguments.files}

    units = units_in(build)
    common, precompiled = build / "common.h", build / "common.pch"
    common.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS))
    # A header can be precompiled for only one set of flags, and the library has the most files.
    precompiled_flags = units[0].flags
    header = ["-fpch-instantiate-templates", "-c", "-xc++-header", str(common), f"-o{precompiled}"]
    subprocess.run([linters / "clang++", *precompiled_flags, *header], check=True)

    if unknown := wanted.difference(*(unit.files for unit in units)):
        sys.exit(f"The build does not compile {', '.join(map(str, sorted(unknown)))}.")
    units = [Unit([file for file in unit.files if file in wanted], unit.flags) for unit in units]
    units.sort(key=lambda unit: -sum(file.stat().st_size for file in unit.files))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [
            pool.submit(tidy, unit, build / f"joined_{index}.cpp", linters)
            for index, unit in enumerate(units)
            if unit.files
        ]
        for unit in units:
            shortcut = ["-include-pch", str(precompiled)] * (unit.flags == precompiled_flags)
            runs += [
                pool.submit(check_alone, file, unit.flags + shortcut, linters)
                for file in unit.files
                if len(unit.files) > 1
            ]
        failures = "".join(run.result() for run in runs)
    print(failures, end="", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
