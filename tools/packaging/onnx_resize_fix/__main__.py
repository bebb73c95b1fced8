"""`python -m onnx_resize_fix`, for where the command is not on the PATH."""

import os
import subprocess
import sys

from onnx_resize_fix import BINARY, _environment


def main() -> None:
    command = [BINARY, *sys.argv[1:]]
    # There, exec would return to the shell at once, and lose the exit status.
    if os.name == "nt":
        sys.exit(subprocess.call(command, env=_environment(command)))
    os.execve(BINARY, command, _environment(command))


if __name__ == "__main__":
    main()
