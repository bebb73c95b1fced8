"""What each archive and wheel holds, and needs of its system."""

import gzip
import re
import struct
import sys
import zipfile

import pytest

from tests.install.conftest import run
from tests.support.packages import WHEEL_TAGS, unpack, wheel_of
from tests.support.tool import ROOT, environment_of

MB = 1_000_000


@pytest.mark.parametrize("platform", WHEEL_TAGS)
def test_one_small_program_with_its_licences(platform, tmp_path):
    folder = unpack(platform, tmp_path)
    (program,) = (folder / "bin").iterdir()
    assert program.stat().st_size <= 10 * MB
    assert (folder / "share/licenses/onnx-resize-fix/libprotobuf/LICENSE").exists()
    assert str(ROOT).encode() not in program.read_bytes()
    with zipfile.ZipFile(wheel_of(platform)) as wheel:
        (name,) = (name for name in wheel.namelist() if ".data/scripts/" in name)
        assert wheel.read(name) == program.read_bytes()
        assert any(name.endswith(".dist-info/licenses/onnx/LICENSE") for name in wheel.namelist())


@pytest.mark.parametrize("platform", ["linux-x86_64", "linux-aarch64"])
def test_auditwheel_agrees_with_the_tag(platform):
    shown = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel_of(platform)).split())
    needed = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', shown)
    assert needed, shown
    assert int(needed[1]) <= 28


def test_windows_program_needs_only_windows(tmp_path):
    objdump = environment_of() / "bin/x86_64-conda-linux-gnu-objdump"
    shown = run(objdump, "-p", unpack("windows-x86_64", tmp_path) / "bin/onnx-resize-fix.exe")
    needed = {name.lower() for name in re.findall(r"DLL Name: (?!api-ms-win-)(\S+)\.dll", shown)}
    assert {"kernel32"} <= needed <= {"kernel32", "advapi32", "user32", "bcrypt", "dbghelp"}


def test_macos_program_is_for_arm_and_needs_only_libsystem(tmp_path):
    program = (unpack("macos-arm64", tmp_path) / "bin/onnx-resize-fix").read_bytes()
    assert struct.unpack_from("<II", program) == (0xFEEDFACF, 0x0100000C)
    (length,) = struct.unpack_from("<I", program, 20)
    load_commands = program[32 : 32 + length]
    assert re.findall(rb"[\w./+]+\.dylib", load_commands) == [b"/usr/lib/libSystem.B.dylib"]


def test_page_is_a_small_download(tmp_path):
    files = [path for path in unpack("web", tmp_path).iterdir() if path.is_file()]
    assert 0.1 * MB < sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) <= 3 * MB
