"""Completions and the man page."""

import re
import shutil
import subprocess

import pytest

from tests.support.tool import run_tool

OPTIONS = set(re.findall(r"^\s+(?:-\w, +)?(--[a-z-]+)", run_tool("--help").stdout, re.M))


def output_of(program, *arguments, text=None):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run(
        [program, *arguments], input=text, capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return done.stdout


def in_bash(*words):
    script = run_tool("--completions", "bash").stdout
    ask = 'COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _onnx_resize_fix; echo "${COMPREPLY[@]}"'
    return output_of("bash", "-c", script + ask, "onnx-resize-fix", *words).split()


def test_bash():
    assert set(in_bash("--")) == OPTIONS
    assert in_bash("--target", "mnn,qnn") == ["mnn,qnn-htp", "mnn,qnn-gpu"]
    assert in_bash("--format", "=", "h") == ["html"]
    assert in_bash("--ignore", "quantized") == ["quantized-scales"]
    # The shell then offers files.
    assert in_bash("--config", "") == in_bash("mod") == []


def test_fish():
    def offers(line):
        script = run_tool("--completions", "fish").stdout + f"complete -C 'onnx-resize-fix {line}'"
        return {
            row.split("\t")[0] for row in output_of("fish", "--no-config", text=script).splitlines()
        }

    assert offers("--") == OPTIONS
    assert offers("--target mnn,qnn") == {"mnn,qnn-htp", "mnn,qnn-gpu"}


def test_zsh_is_given_every_option():
    script = '_arguments() { print -rl -- "$@"; }\n' + run_tool("--completions", "zsh").stdout
    specs = output_of("zsh", "-f", text=script)
    assert set(re.findall(r"^\*(--[a-z-]+)", specs, re.M)) == OPTIONS
    assert re.search(r"^\*--format=\[.*]:value:compadd - text json sarif github html$", specs, re.M)


def test_man_page_has_every_option_and_no_warning():
    page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", text=run_tool("--man").stdout)
    assert set(re.findall(r"^ {7}(?:-\w, )?(--[a-z-]+)", page, re.M)) >= OPTIONS
    assert re.search(r"^ +3 +--verify or --expect found a difference", page, re.M)
