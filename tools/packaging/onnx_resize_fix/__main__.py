"""The command that the wheel puts on the PATH."""

import os
import sys

from onnx_resize_fix import BINARY


def main() -> None:
    os.execv(BINARY, [BINARY, *sys.argv[1:]])


if __name__ == "__main__":
    main()
