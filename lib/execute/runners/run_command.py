# The command of --runner, for the script that --save-failure writes.
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

STARTED_IN = Path.cwd()


def load(
    path: str, inputs: dict[str, Any], outputs: Sequence[str], command: Sequence[str]
) -> Callable[[], list[Any]]:
    folder = Path(path).parent
    subprocess.run([*command, str(folder)], cwd=STARTED_IN, check=False)
    if (folder / "error.txt").exists():
        raise RuntimeError((folder / "error.txt").read_text(errors="replace"))
    files = [folder / f"{name}.npy" for name in outputs]
    return lambda: [np.load(file) for file in files if file.exists() or file is files[0]]
