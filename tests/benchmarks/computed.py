"""The computed Gather beside the static one, in ONNX Runtime on one thread."""

from pathlib import Path

import onnx

from tests.benchmarks.measure import medians, noise, print_header, print_row, rewrite, verdict
from tests.support.worker import Worker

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


def run(folder: Path) -> bool:
    print_header("Node, sized like a second input", "Static Gather", "Computed", "Ratio", "Goal")
    met = True
    for name, (shape, scale, attributes) in NODES.items():
        sizes = [*shape[:2], *(int(length * scale) for length in shape[2:])]
        with Worker("test", "ort") as worker:
            timers = {}
            for kind, forms in {
                "static": "gather,weighted-gather",
                "dynamic": "computed-gather",
            }.items():
                node, result = folder / "node.onnx", folder / f"{kind}.onnx"
                save_dynamic(node, shape, sizes, attributes, kind)
                if not rewrite(node, result, "--target", "no-resize", "--select", forms):
                    raise RuntimeError(f"{name} was not rewritten")
                timers[kind] = worker.timer(result, {"x": noise(shape), "like": noise(sizes)})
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
