"""What the export scripts share: `python -m tests.frameworks.NAME FOLDER SEED COUNT`."""

import json
import random
import sys
from pathlib import Path

import numpy as np


def write_exports(draw, export):
    """Fills FOLDER/N with model.onnx, call.json, and data.npz with the framework's x0, y0, x1, ...

    `draw(generator)` gives a call, with the `shapes` to run it at. `export(call, path)` writes the
    model and returns the framework's own function. A call that either refuses is drawn again.
    """
    folder, seed, count = Path(sys.argv[1]), *map(int, sys.argv[2:])
    generator, noise = random.Random(seed), np.random.default_rng(seed)
    refused = 0
    for number in range(count):
        case = folder / str(number)
        case.mkdir(parents=True)
        while True:
            call = draw(generator)
            inputs = [noise.random(shape, np.float32) for shape in call["shapes"]]
            try:
                outputs = list(map(export(call, case / "model.onnx"), inputs))
                break
            except Exception:
                refused += 1
                if refused > 10 + 3 * count:
                    raise
        arrays = {f"x{run}": each for run, each in enumerate(inputs)}
        np.savez(case / "data.npz", **arrays, **{f"y{run}": y for run, y in enumerate(outputs)})
        (case / "call.json").write_text(json.dumps(call))
