"""Runs model.onnx, and compares its outputs with those of ONNX Runtime's CPU provider, which are in
expected_*.npy. It exits with 0 only if they agree."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from backend import LIMITS, MOVES_CHANNELS, OPTIONS, load


def difference(actual: Any, expected: Any) -> float:
    layouts = [actual]
    if MOVES_CHANNELS and actual.ndim > 2:
        layouts += [np.moveaxis(actual, -1, 1), np.moveaxis(actual, 1, -1)]
    wanted = expected.squeeze().astype(float)
    fitting = [each.squeeze() for each in layouts if each.squeeze().shape == wanted.shape]
    gaps = [
        np.where(np.isclose(each, wanted, 0, 0, equal_nan=True), 0, np.abs(each - wanted))
        for each in fitting
    ]
    return min((np.nan_to_num(gap, nan=np.inf).max(initial=0) for gap in gaps), default=np.inf)


def fails(folder: Path) -> bool:
    count = len(list(folder.glob("input_*.npy")))
    inputs = {f"input_{i}": np.load(folder / f"input_{i}.npy") for i in range(count)}
    names = (folder / "outputs.txt").read_text().split()
    outputs = load(str(folder / "model.onnx"), inputs, names, **OPTIONS)()
    failed = False
    for index, actual in enumerate(outputs[: len(LIMITS)]):
        expected = np.load(folder / f"expected_{index}.npy")
        largest = difference(np.asarray(actual), expected)
        print(f"output_{index}: shape {np.shape(actual)}, expected {expected.shape};", end=" ")
        print(f"largest difference {largest:.3g}, allowed {LIMITS[index]:.3g}")
        failed |= largest > LIMITS[index]
    return failed


# Converters write files, so the work is done on a copy of this folder.
with tempfile.TemporaryDirectory() as scratch:
    copy = Path(shutil.copytree(Path(__file__).resolve().parent, Path(scratch, "model")))
    os.chdir(copy)
    failed = fails(copy)
    os.chdir(Path(scratch).parent)
sys.exit(int(failed))
