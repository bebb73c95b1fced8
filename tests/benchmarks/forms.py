"""Each form, and the one that the tool chooses, beside the backend's own Resize, on one thread."""

import statistics
from pathlib import Path

import onnx

from tests.benchmarks.measure import medians, noise, print_header, print_row, rewrite, verdict
from tests.conformance.backends import Backend, backend_named
from tests.support.worker import Worker

BACKENDS = ["ort-cpu-1.26", "openvino-2026.4", "opencv-5.0"]
FORMS = ["gather", "slice-concat", "depth-to-space", "conv-transpose", "weighted-gather", "matmul"]


def kernel(mode: str, coordinates: str = "half_pixel") -> str:
    rounding = ', nearest_mode = "floor"' if mode == "nearest" else ""
    return f'mode = "{mode}", coordinate_transformation_mode = "{coordinates}"{rounding}'


NODES = {
    "nearest 128x40x40 by 2": ([128, 40, 40], [80, 80], kernel("nearest", "asymmetric")),
    "linear 64x80x80 by 2": ([64, 80, 80], [160, 160], kernel("linear")),
    "linear 19x64x64 by 8": ([19, 64, 64], [512, 512], kernel("linear")),
    "`align_corners` 64x37x37 to 74": ([64, 37, 37], [74, 74], kernel("linear", "align_corners")),
    "cubic 3x270x480 by 2": ([3, 270, 480], [540, 960], kernel("cubic")),
    "linear 3x720x1280 to 224": ([3, 720, 1280], [224, 224], kernel("linear")),
    "nearest 3x720x1280 to 416": ([3, 720, 1280], [416, 416], kernel("nearest", "asymmetric")),
}


# Large factors on few channels, as at the end of a segmentation network.
HEADS = {
    f"linear {channels}x{side}x{side} by {factor}": (
        [channels, side, side],
        [side * factor] * 2,
        kernel("linear"),
    )
    for channels, side, factor in [(19, 64, 4), (19, 128, 4), (21, 32, 16), (3, 64, 8), (64, 20, 4)]
}
# --faster promises half the time. The rest allows for the noise of the measurement.
MOST_WITH_FASTER = 0.6


def has_resize(path: Path) -> bool:
    return any(node.op_type == "Resize" for node in onnx.load(path).graph.node)


def times_of(backend: Backend, name: str, runs: dict[str, list[str]]) -> dict[str, float]:
    """Of the Resize, and of what the tool writes with each of these options."""
    image, sizes, attributes = (NODES | HEADS)[name]
    shape, output = [1, *image], [1, image[0], *sizes]
    text = f"""<ir_version: 9, opset_import: ["": 19]>
        g (float{shape} x) => (float{output} y) <int64[4] s = {{{str(output)[1:-1]}}}>
        {{ y = Resize<{attributes}>(x, "", "", s) }}"""
    with Worker(backend.environment, backend.worker) as worker:
        node = worker.folder / "node.onnx"
        onnx.save(onnx.parser.parse_model(text), node)
        files = {"Resize": node.read_bytes()}
        for label, flags in runs.items():
            result = worker.folder / "result.onnx"
            if rewrite(node, result, *flags) and not has_resize(result):
                files[label] = result.read_bytes()
        if len(files) == 1:
            return {}
        # The same file is timed once, so that noise cannot set it against itself.
        paths = {contents: worker.folder / f"{form}.onnx" for form, contents in files.items()}
        for contents, path in paths.items():
            path.write_bytes(contents)
        timers = {path.stem: worker.timer(path, {"x": noise(shape)}) for path in paths.values()}
        times = medians(timers, rounds=15)
    return {form: times[paths[contents].stem] for form, contents in files.items()}


def run_on(backend: Backend) -> bool:
    print_header(backend.name, "Resize", "chosen", *FORMS)
    over_fastest, over_resize = [], []
    target = ["--target", f"{backend.target},no-resize"]
    runs = {"chosen": target} | {form: [*target, "--select", form] for form in FORMS}
    for name in NODES:
        times = times_of(backend, name, runs)
        own = times.pop("Resize")
        over_fastest.append(times["chosen"] / min(times.values()))
        over_resize.append(times["chosen"] / own)
        cells = (f"{times[form] / own:.2f}" if form in times else "" for form in ["chosen", *FORMS])
        print_row(name, f"{own * 1e3:.2f} ms", *cells)
    fastest, resize = map(statistics.geometric_mean, (over_fastest, over_resize))
    has_goal = backend.worker == "ort"
    goal = f" ({verdict('goal 1.3', resize <= 1.3)})" if has_goal else ""
    print(
        f"\nThe chosen form takes {fastest:.2f} times the fastest "
        f"({verdict('goal 1.15', fastest <= 1.15)}), and {resize:.2f} times the Resize{goal}.\n"
    )
    return fastest <= 1.15 and (resize <= 1.3 or not has_goal)


def run(_folder: Path) -> bool:
    met = [run_on(backend_named(name)) for name in BACKENDS]
    return all(met)


def run_faster(_folder: Path) -> bool:
    """Whether --faster keeps its promise on each node that it replaces."""
    backend = backend_named(BACKENDS[0])
    print_header(backend.name, "Resize", "with `--faster`")
    ratios = []
    for name in NODES | HEADS:
        target = ["--target", backend.target]
        times = times_of(backend, name, {"without": target, "faster": [*target, "--faster"]})
        # A node that the backend miscomputes is replaced without the option too.
        if times and "without" not in times:
            ratios.append(times["faster"] / times["Resize"])
            print_row(name, f"{times['Resize'] * 1e3:.2f} ms", f"{ratios[-1]:.2f}")
        else:
            print_row(name, "", "·")
    met = max(ratios) <= MOST_WITH_FASTER
    print(f"\nThe largest is {max(ratios):.2f} ({verdict(f'goal {MOST_WITH_FASTER}', met)}).")
    return met
