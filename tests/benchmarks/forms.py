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
    "linear x0.5, 256x160x160": ([1, 256, 160, 160], 0.5, 'mode = "linear"'),
    "cubic x2, 64x160x160": ([1, 64, 160, 160], 2, 'mode = "cubic"'),
    "antialiased cubic x0.25, 3x512x512": ([1, 3, 512, 512], 0.25, 'mode = "cubic", antialias = 1'),
    "linear x4, 16x100000": ([1, 16, 100_000], 4, 'mode = "linear"'),
}


def timer(path: Path, *shapes: list[int]) -> Callable[[], float]:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    inputs = {
        value.name: np.random.default_rng(0).random(shape, np.float32)
        for value, shape in zip(session.get_inputs(), shapes, strict=True)
    }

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


def save_dynamic(
    path: Path, shape: list[int], sizes: list[int], attributes: str, kind: str
) -> None:
    """The node with its sizes taken from a second input, or as constants on a static shape."""
    rank = len(shape)
    lengths = ",".join(
        str(length) if kind == "static" or axis < 2 else "?" for axis, length in enumerate(shape)
    )
    like = ",".join(
        str(length) if kind == "static" or axis < 2 else "?" for axis, length in enumerate(sizes)
    )
    text = f"""<ir_version: 9, opset_import: ["": 19]>
        g (float[{lengths}] x, float[{like}] like) => (float[{",".join("?" * rank)}] y)
        {{ sizes = Shape(like) y = Resize<{attributes}>(x, "", "", sizes) }}"""
    onnx.save(onnx.parser.parse_model(text), path)


def run_dynamic(folder: Path) -> bool:
    print()
    print_header("Node, sized like a second input", "Static Gather", "Computed", "Ratio", "Goal")
    node, result = folder / "node.onnx", folder / "result.onnx"
    met = True
    for name, (shape, scale, attributes) in NODES.items():
        sizes = [*shape[:2], *(int(length * scale) for length in shape[2:])]
        timers = {}
        for kind, forms in {
            "static": "gather,weighted-gather",
            "dynamic": "computed-gather",
        }.items():
            save_dynamic(node, shape, sizes, attributes, kind)
            if not rewrite(node, result, "--select", forms):
                raise RuntimeError(f"{name} was not rewritten")
            timers[kind] = timer(result, shape, sizes)
        static, computed = medians(timers, rounds=7).values()
        met &= computed <= 1.25 * static
        print_row(
            name,
            f"{static * 1e3:.1f} ms",
            f"{computed * 1e3:.1f} ms",
            f"{computed / static:.2f}",
            verdict("1.25", computed <= 1.25 * static),
        )
    return met


def run_yolo(model: Path, result: Path, target: str) -> bool:
    if not rewrite(model, result, "--target", target):
        raise RuntimeError(f"{model.name} was not rewritten")
    image = [1, 3, 640, 640]
    before, after = medians(
        {"before": timer(model, image), "after": timer(result, image)}, rounds=41
    ).values()
    met = after <= 1.05 * before
    print(
        f"\n{model.stem} for `{target}`: {after * 1e3:.0f} ms against {before * 1e3:.0f} ms, "
        f"{after / before:.3f} times. {verdict('Goal: 1.05', met)}"
    )
    return met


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

    met = run_dynamic(folder)
    if not YOLO.exists():
        print("\nYOLOv8n skipped: ../shared/corpus is absent")
        return met
    met &= run_yolo(YOLO, result, "no-resize")
    return (
        run_yolo(YOLO.with_name("yolov8n_op17_dynamic.onnx"), result, "ort-cpu,no-resize") and met
    )
