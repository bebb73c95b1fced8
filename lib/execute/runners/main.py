"""The runner behind --verify-on. The program puts one backend's module in place of the import
below. With no folders, it prints the backend's version."""

import ctypes
import os
import re
import signal
import sys
from pathlib import Path

# Python is started without PYTHONPATH, whose empty or relative entries mean the working folder.
sys.path[1:1] = filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))

import numpy as np  # noqa: E402
from backend import OPTIONS, load, version  # noqa: E402

LONGEST_LOG = 400


def answer(folder: Path) -> None:
    # Converters write their files into the working folder.
    os.chdir(folder)
    count = len(list(folder.glob("input_*.npy")))
    inputs = {f"input_{i}": np.load(f"input_{i}.npy") for i in range(count)}
    names = Path("outputs.txt").read_text().split()
    outputs = load(str(folder / "model.onnx"), inputs, names, **OPTIONS)()
    if len(outputs) < len(names):
        raise RuntimeError(f"it gave {len(outputs)} of {len(names)} outputs")
    # The first output marks the folder as done, so it is written last.
    for name, output in reversed(list(zip(names, outputs))):  # noqa: B905 (Python 3.9)
        np.save(name, output)


def last_words(folder: Path) -> str:
    """The end of what the backend printed, without the banners and tables that converters draw."""
    lines = (folder / "printed.txt").read_text(errors="replace").splitlines()
    return " ".join(line for line in lines if re.match(r"\s*[\w\[(/\x1b]", line))[-LONGEST_LOG:]


def answer_or_refuse(folder: Path) -> None:
    """Some backends only print why they fail, and raise an error that says nothing."""
    with (folder / "printed.txt").open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    try:
        answer(folder)
    except (Exception, SystemExit) as error:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        message = str(error).split("Stack backtrace")[0]
        printed = last_words(folder) if len(message) < 60 else ""
        (folder / "error.txt").write_text(f"{message} {printed}", encoding="utf-8")


def answer_in_child(folder: Path) -> None:
    """One model's crash or damage to memory then does not reach the next model."""
    if (child := os.fork()) == 0:
        answer_or_refuse(folder)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status and not (folder / "output_0.npy").exists():
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        printed = last_words(folder)
        (folder / "error.txt").write_text(f"it crashed ({ending}) {printed}", encoding="utf-8")


if len(sys.argv) == 1:
    print(f"\nversion: {version(**OPTIONS)}", flush=True)
# macOS does not allow a fork once its system libraries are loaded, and Windows has none.
# A backend's module may rule it out too.
forks = sys.platform == "linux" and load.__globals__.get("FORKS", True)
for each in map(Path, sys.argv[1:]):
    (answer_in_child if forks else answer_or_refuse)(each)
