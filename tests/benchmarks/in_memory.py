"""`repair` on a ModelProto, beside `onnxslim.slim`, which export scripts call in the same place."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import onnxslim

from tests.benchmarks.measure import ROOT, YOLO, medians, print_header, print_row, released, verdict

LEAST_RATIO = 10


def run(_folder: Path) -> bool:
    if not YOLO.exists():
        print("skipped: ../shared/corpus is absent")
        return True
    sys.path.insert(0, str(ROOT / "tools/packaging"))
    import onnx_resize_fix

    onnx_resize_fix.BINARY = str(released())

    def seconds(function: Callable[[onnx.ModelProto], object]) -> float:
        model = onnx.load(YOLO)
        start = time.perf_counter()
        result = function(model)
        elapsed = time.perf_counter() - start
        # A caller keeps the result, so freeing it is not timed.
        del result
        return elapsed

    jobs = {
        "`repair`": lambda: seconds(onnx_resize_fix.repair),
        "`onnxslim.slim`": lambda: seconds(onnxslim.slim),
    }
    times = medians(jobs, rounds=41)
    ratio = times["`onnxslim.slim`"] / times["`repair`"]
    print_header("Model", *times, "Times as fast")
    cells = [f"{each * 1e3:.1f} ms" for each in times.values()]
    print_row("YOLOv8n", *cells, verdict(f"{ratio:.1f}", ratio >= LEAST_RATIO))
    return ratio >= LEAST_RATIO
