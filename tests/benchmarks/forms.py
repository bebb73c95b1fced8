"""Each form beside the native Resize, in ONNX Runtime on one thread."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

from tests.benchmarks.measure import TOOL, YOLO, medians, print_header, print_row, verdict

FORMS = [
    "slice",
    "gather",
    "depth-to-space",
    "conv-transpose",
    "weighted-gather",
    "matmul",
    "computed-gather",
]
FLOOR = 'coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'
NODES = {
    "nearest x2, 256x40x40": ([1, 256, 40, 40], 2, FLOOR),
    "nearest x2, 256x160x160": ([1, 256, 160, 160], 2, FLOOR),
    "nearest x0.5, 256x160x160": ([1, 256, 160, 160], 0.5, FLOOR),
    "linear x2, 256x160x160": ([1, 256, 160, 160], 2, 'mode = "linear"'),
    "linear x1.5, 256x160x160": ([1, 256, 160, 160], 1.5, 'mode = "linear"'),
    "cubic x2, 64x160x160": ([1, 64, 160, 160], 2, 'mode = "cubic"'),
    "antialiased cubic x0.25, 3x512x512": ([1, 3, 512, 512], 0.25, 'mode = "cubic", antialias = 1'),
    "linear x4, 16x100000": ([1, 16, 100_000], 4, 'mode = "linear"'),
}


def timer(path: Path, shape: list[int]) -> Callable[[], float]:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    inputs = {session.get_inputs()[0].name: np.random.default_rng(0).random(shape, np.float32)}

    def once() -> float:
        start = time.perf_counter()
        session.run(None, inputs)
        return time.perf_counter() - start

    # The first runs size the memory arena.
    once()
    once()
    return once


def rewrite(source: Path, result: Path, *flags: str) -> bool:
    command = [str(TOOL), str(source), "-o", str(result), "--target", "no-resize", *flags]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def save_node(path: Path, shape: list[int], scale: float, attributes: str, dynamic: bool) -> None:
    lengths = ",".join(
        "?" if dynamic and axis > 1 else str(length) for axis, length in enumerate(shape)
    )
    scales = ",".join(["1", "1"] + [str(scale)] * (len(shape) - 2))
    rank = len(shape)
    text = f"""<ir_version: 9, opset_import: ["": 19]>
        g (float[{lengths}] x) => (float[{",".join("?" * rank)}] y) <float[{rank}] s = {{{scales}}}>
        {{ y = Resize<{attributes}>(x, "", s) }}"""
    onnx.save(onnx.parser.parse_model(text), path)


def run(folder: Path) -> bool:
    ort.disable_telemetry_events()
    print_header("Node", "Resize", *FORMS)
    node, result = folder / "node.onnx", folder / "result.onnx"
    for name, (shape, scale, attributes) in NODES.items():
        save_node(node, shape, scale, attributes, dynamic=False)
        timers = {"Resize": timer(node, shape)}
        for form in FORMS:
            save_node(node, shape, scale, attributes, dynamic=form == "computed-gather")
            if rewrite(node, result, "--select", form):
                timers[form] = timer(result, shape)
        times = medians(timers, rounds=3)
        print_row(
            name,
            f"{times['Resize'] * 1e3:.1f} ms",
            *(f"{times[form] / times['Resize']:.2f}" if form in times else "" for form in FORMS),
        )

    if not YOLO.exists():
        print("\nYOLOv8n skipped: ../shared/corpus is absent")
        return True
    if not rewrite(YOLO, result):
        raise RuntimeError("YOLOv8n was not rewritten")
    image = [1, 3, 640, 640]
    before, after = medians(
        {"before": timer(YOLO, image), "after": timer(result, image)}, rounds=41
    ).values()
    met = after <= 1.05 * before
    print(
        f"\nYOLOv8n for `no-resize`: {after * 1e3:.0f} ms against {before * 1e3:.0f} ms, "
        f"{after / before:.3f} times. {verdict('Goal: 1.05', met)}"
    )
    return met
