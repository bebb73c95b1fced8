"""What `cmake --install` gives: the program, and a package for C++ callers."""

import shutil

import pytest

from tests.install.conftest import assert_repairs, run
from tests.support.tool import BROKEN, ROOT, environment_of

RECIPES = ROOT / "docs/recipes"


def configure(source, prefix):
    toolchain = environment_of()
    return run(
        toolchain / "bin/cmake",
        f"-S{source}",
        f"-B{source}/build",
        "-GNinja",
        f"-DCMAKE_MAKE_PROGRAM={toolchain}/bin/ninja",
        f"-DCMAKE_CXX_COMPILER={toolchain}/bin/x86_64-conda-linux-gnu-g++",
        f"-DCMAKE_PREFIX_PATH={prefix};{toolchain}",
    )


def test_cmake_installs_the_program_and_a_package_that_the_example_builds_with(away, tmp_path):
    toolchain, prefix = environment_of(), tmp_path / "prefix"
    cmake = toolchain / "bin/cmake"
    run(cmake, "--install", ROOT / "build", "--prefix", prefix)
    assert_repairs(away, tmp_path, prefix / "bin/onnx-resize-fix")

    source = shutil.copytree(RECIPES / "library", tmp_path / "example")
    configure(source, prefix)
    run(cmake, "--build", source / "build")
    assert str(ROOT) not in (source / "build/build.ninja").read_text()
    assert "1 fault fixed" in run(
        source / "build/example", BROKEN, tmp_path / "out.onnx", "ort-cpu"
    )


@pytest.mark.parametrize(
    ("wanted", "is_found"), [("0.1", True), ("0.1.0", True), ("0.2", True), ("1.0", False)]
)
def test_package_is_found_for_every_earlier_version(wanted, is_found, tmp_path):
    toolchain, prefix = environment_of(), tmp_path / "prefix"
    cmake = toolchain / "bin/cmake"
    run(cmake, "--install", ROOT / "build", "--prefix", prefix, "--component", "library")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(caller LANGUAGES CXX)
        find_package(onnx-resize-fix {wanted} CONFIG)
        message(STATUS "found: ${{onnx-resize-fix_FOUND}}")""")
    printed = configure(tmp_path, prefix)
    assert f"found: {int(is_found)}" in printed
