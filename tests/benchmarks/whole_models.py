"""Models of ../shared/corpus at real image sizes, with and without a flag, on one thread."""

from collections.abc import Sequence
from pathlib import Path

import onnx

from tests.benchmarks.measure import YOLO, medians, noise, print_header, print_row, rewrite, verdict
from tests.conformance.backends import TIMED, Backend, backend_named
from tests.support.worker import Refused, Worker

CORPUS = YOLO.parents[1]

MODELS = {
    "exported/antialias_dynamo_op18_dynamic": [1, 3, 720, 1280],
    "exported/depth_anything_op17_dynamic": [1, 3, 518, 518],
    "exported/fpn_op11_dynamic": [1, 3, 512, 512],
    "exported/lraspp_op17_static": [1, 3, 224, 224],
    "exported/lraspp_narrow_dynamo_op18_dynamic": [1, 3, 512, 512],
    "exported/pyramid_fractional_op13_dynamic": [1, 3, 512, 512],
    "exported/segformer_op13_dynamic": [1, 3, 512, 512],
    "exported/unet3d_op13_dynamic": [1, 1, 32, 64, 64],
    "exported/unet_functions_op17_dynamic": [1, 3, 512, 512],
    "exported/unet_nearest_op9_dynamic": [1, 3, 512, 512],
    "exported/unet_op13_static": [1, 3, 64, 96],
    "exported/vocoder_op17_dynamic": [1, 80, 400],
    "exported/yolov8n_op11_static": [1, 3, 640, 640],
    "public/nanodet/nanodet_m_320": [1, 3, 320, 320],
    "public/openseeface/mnv3_detection_opt": [1, 3, 224, 224],
    "public/openseeface/retinaface_640x640_opt": [1, 3, 640, 640],
    "public/yunet/yunet_n_dynamic": [1, 3, 640, 640],
}
# Two runs of one file differ by up to this much.
NOISE = 1.05


def ratio_of(
    backend: Backend, name: str, shape: list[int], flags: Sequence[str], pins: bool
) -> float | str:
    """The model's time with the flags over its time without, or why there is none."""
    source = CORPUS / f"{name}.onnx"
    image = onnx.load(source).graph.input[0].name
    shared = ["--target", backend.target]
    shared += [f"--input-shape={image}:{','.join(map(str, shape))}"] if pins else []
    with Worker(backend.environment, backend.worker) as worker:
        paths = [worker.folder / "without.onnx", worker.folder / "with.onnx"]
        if not (rewrite(source, paths[0], *shared) and rewrite(source, paths[1], *shared, *flags)):
            return "reported"
        if paths[0].read_bytes() == paths[1].read_bytes():
            return "·"
        timers = {}
        for path in paths:
            try:
                timers[path.stem] = worker.timer(path, {image: noise(shape)})
            except Refused:
                if timers:
                    raise
                return "refused"
        # About 15 rounds, but no more than a few seconds for a slow model.
        times = medians(timers, rounds=min(15, 3 + int(2 / timers["without"]())))
    return times["with"] / times["without"]


def run_faster(_folder: Path) -> bool:
    if not CORPUS.is_dir():
        print("skipped: ../shared/corpus is absent")
        return True
    # The first two also get the model as it is, where that is dynamic.
    columns = [(name, True) for name in TIMED] + [(name, False) for name in TIMED[:2]]
    print_header("Model", *(name + ", not pinned" * (not pins) for name, pins in columns))
    slowest = 0.0
    for model, shape in MODELS.items():
        cells = [
            ratio_of(backend_named(name), model, shape, ["--faster"], pins)
            if pins or "dynamic" in model
            else ""
            for name, pins in columns
        ]
        slowest = max([slowest, *(cell for cell in cells if isinstance(cell, float))])
        shown = (f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells)
        print_row(f"{Path(model).name}, {'x'.join(map(str, shape[2:]))}", *shown)
    print(f"\nThe largest is {slowest:.2f} ({verdict(f'goal {NOISE}', slowest <= NOISE)}).")
    return slowest <= NOISE


def run_yolo(_folder: Path) -> bool:
    if not CORPUS.is_dir():
        print("skipped: ../shared/corpus is absent")
        return True
    met = True
    for model in ("exported/yolov8n_op11_static", "exported/yolov8n_op17_dynamic"):
        flags = ["--target", "no-resize"]
        ratio = ratio_of(backend_named(TIMED[0]), model, [1, 3, 640, 640], flags, pins=False)
        assert isinstance(ratio, float), ratio
        met &= ratio <= 1.05
        goal = verdict("goal 1.05", ratio <= 1.05)
        print(f"{Path(model).name} with no Resize: {ratio:.2f} ({goal})")
    return met
