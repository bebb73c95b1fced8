"""What replaces GridSample and RoiAlign, beside the backend's own operator, on one thread."""

from pathlib import Path

import numpy as np
import onnx
import onnxsim
from numpy.typing import NDArray

from tests.benchmarks.measure import medians, noise, print_header, print_row, rewrite, verdict
from tests.support.worker import Worker

Inputs = dict[str, NDArray[np.float32] | NDArray[np.int64]]

# The environment, the adapter and the target of each backend.
BACKENDS = {
    "ONNX Runtime": ("test", "ort", "no-resample"),
    "OpenVINO": ("openvino", "openvino", "no-resample"),
}
MOST_TIME = 3
MOST_MEMORY = 5


def warp() -> Inputs:
    """A flow of up to five pixels."""
    plain = np.stack(np.meshgrid(np.linspace(-1, 1, 960), np.linspace(-1, 1, 540)), -1)[None]
    flow = (noise(plain.shape) - 0.5) / 50
    return {"x": noise([1, 3, 540, 960]), "grid": (plain + flow).astype(np.float32)}


def points() -> Inputs:
    return {
        "x": noise([1, 256, 80, 80]),
        "grid": (noise([1, 300, 4, 2]) * 2 - 1).astype(np.float32),
    }


def boxes() -> Inputs:
    corners, sizes = np.split(noise([100, 4]), 2, axis=1)
    ends = np.hstack([corners * 120, corners * 120 + sizes * 70 + 10]).astype(np.float32)
    return {"x": noise([1, 256, 200, 200]), "boxes": ends, "images": np.zeros(100, np.int64)}


POOL = "RoiAlign<output_height = 7, output_width = 7, sampling_ratio = {}>"
NODES = {
    "GridSample, 3x540x960 in full": (warp, "GridSample", [1, 3, 540, 960]),
    "GridSample, 256x80x80 at 1,200 points": (points, "GridSample", [1, 256, 300, 4]),
    "RoiAlign, 256x200x200, 100 boxes, ratio 2": (boxes, POOL.format(2), [100, 256, 7, 7]),
    "The same with ratio 0": (boxes, POOL.format(0), [100, 256, 7, 7]),
}


def model_of(inputs: Inputs, operator: str, output: list[int]) -> onnx.ModelProto:
    declared = ", ".join(
        f"{'float' if data.dtype == np.float32 else 'int64'}{list(data.shape)} {name}"
        for name, data in inputs.items()
    )
    return onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": 17]>
        g ({declared}) => (float{output} y) {{ y = {operator}({", ".join(inputs)}) }}""")


def peak_bytes(environment: str, adapter: str, model: Path, inputs: Inputs) -> int:
    """How much a new process grows for the model, with its inputs and output."""

    def peak_of(worker: Worker) -> int:
        status = Path(f"/proc/{worker.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    tiny: Inputs = {"x": noise([1])}
    onnx.save(model_of(tiny, "Relu", [1]), model.with_name("tiny.onnx"))
    with Worker(environment, adapter) as worker:
        worker.timer(model.with_name("tiny.onnx"), tiny)
        idle = peak_of(worker)
        worker.timer(model, inputs)()
        return peak_of(worker) - idle


def run(folder: Path) -> bool:
    print_header(
        "Node",
        "Backend",
        "Operator",
        "Ours / operator",
        "onnxsim / operator",
        "Memory: operator",
        "ours",
    )
    met = True
    for name, (make_inputs, operator, output) in NODES.items():
        inputs = make_inputs()
        paths = {kind: folder / f"{kind}.onnx" for kind in ("own", "ours", "peer")}
        model = model_of(inputs, operator, output)
        onnx.save(model, paths["own"])
        if operator == "GridSample":
            peer, _ = onnxsim.simplify(model, extra_optimizers=["rewrite_gridsample_to_gather"])
            onnx.save(peer, paths["peer"])
        else:
            del paths["peer"]
        for backend, (environment, adapter, target) in BACKENDS.items():
            if not rewrite(paths["own"], paths["ours"], "--target", target):
                raise RuntimeError(f"{name} was not rewritten")
            with Worker(environment, adapter) as worker:
                times = medians(
                    {kind: worker.timer(each, inputs) for kind, each in paths.items()}, 9
                )
            ratio = times["ours"] / times["own"]
            is_fast = ratio <= MOST_TIME and times["ours"] <= times.get("peer", np.inf)
            size = sum(each.nbytes for each in inputs.values()) + 4 * int(np.prod(output))
            own_memory, memory = (
                peak_bytes(environment, adapter, paths[kind], inputs) / size
                for kind in ("own", "ours")
            )
            met &= is_fast and memory <= MOST_MEMORY
            print_row(
                name,
                backend,
                f"{times['own'] * 1e3:.1f} ms",
                verdict(f"{ratio:.1f}", is_fast),
                f"{times['peer'] / times['own']:.1f}" if "peer" in times else "",
                f"{own_memory:.1f}",
                verdict(f"{memory:.1f}", memory <= MOST_MEMORY),
            )
    return met
