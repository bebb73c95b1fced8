"""Large models beside cp, and real ones beside onnxslim and onnxsim."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import onnx

from tests.benchmarks.measure import (
    TOOL,
    YOLO,
    Command,
    empty,
    medians,
    peak_mib,
    print_header,
    print_row,
    seconds,
    verdict,
)

MIB = 1 << 20
PEERS = Path(sys.executable).parent


def save_large(path: Path, mebibytes: int, external: bool) -> None:
    """A Resize with a batch size of 0, and then one Add for each 4 MiB of weights."""
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 19]>
        g (float[1,1,512,512] x) => (float[1,1,1024,1024] y) <int64[4] sizes = {0, 1, 1024, 1024}> {
          v0 = Resize(x, "", "", sizes)
        }""")
    generator = np.random.default_rng(0)
    block = generator.random(MIB, np.float32)
    count = mebibytes // 4
    path.parent.mkdir()
    for i in range(count):
        model.graph.node.add(
            op_type="Add", input=[f"v{i}", f"w{i}"], output=["y" if i == count - 1 else f"v{i + 1}"]
        )
        tensor = model.graph.initializer.add(
            name=f"w{i}", data_type=onnx.TensorProto.FLOAT, dims=[1024, 1024]
        )
        block[0] = i
        if not external:
            tensor.raw_data = block.tobytes()
            continue
        tensor.data_location = onnx.TensorProto.EXTERNAL
        for key, value in {
            "location": "weights.bin",
            "offset": i * 4 * MIB,
            "length": 4 * MIB,
        }.items():
            tensor.external_data.add(key=key, value=str(value))
        with path.with_name("weights.bin").open("ab") as data:
            data.write(block.tobytes())
    path.write_bytes(model.SerializeToString())


def synced(command: Command, folder: Path) -> float:
    empty(folder)
    return seconds(command) + seconds(["sync", *folder.iterdir()])


def unsynced(command: Command, folder: Path) -> float:
    empty(folder)
    return seconds(command)


def run(folder: Path) -> bool:
    print_header("Work", "Ours", "Beside", "Ratio", "Resident", "Goal")
    met = True
    out = folder / "out"
    for name, mebibytes, external in (
        ("1 GiB, weights inside", 1024, False),
        ("5 GiB, external data", 5120, True),
    ):
        model = folder / str(mebibytes) / "model.onnx"
        save_large(model, mebibytes, external)
        fix: Command = [TOOL, model, "-o", out / "model.onnx"]
        check: Command = [TOOL, "--check", model]
        copy: Command = ["cp", *model.parent.iterdir(), out]
        times = medians(
            {
                "fix": partial(synced, fix, out),
                "cp and sync": partial(synced, copy, out),
                "cp": partial(unsynced, copy, out),
                "check": partial(seconds, check, (1,)),
            },
            rounds=3,
        )
        for work, ours, theirs, command, most in (
            (name, "fix", "cp and sync", fix, 1.25),
            (f"`--check`, {name}", "check", "cp", check, 0.1),
        ):
            empty(out)
            ratio, resident = times[ours] / times[theirs], peak_mib(command)
            holds = ratio <= most and resident <= 64
            met &= holds
            print_row(
                work,
                f"{times[ours]:.3f} s",
                f"{theirs} {times[theirs]:.2f} s",
                f"{ratio:.3f}",
                f"{resident:.0f} MiB",
                verdict(f"{most}, 64 MiB", holds),
            )
    return met


def run_peers(folder: Path, large: bool = False) -> bool:
    output = folder / "out/model.onnx"

    def compare(name: str, model: Path, rounds: int) -> float:
        commands: dict[str, Command] = {
            "ours": [TOOL, model, "-o", output],
            "onnxslim": [PEERS / "onnxslim", model, output],
            "onnxsim": [PEERS / "onnxsim", model, output],
        }
        times = medians(
            {tool: partial(unsynced, command, output.parent) for tool, command in commands.items()},
            rounds,
        )
        speedup = min(times["onnxslim"], times["onnxsim"]) / times["ours"]
        print_row(name, *(f"{time:.3f} s" for time in times.values()), f"{speedup:.0f}")
        return speedup

    print_header("Model", "Ours", "onnxslim", "onnxsim", "Times as fast as the faster")
    if large:
        # They cannot read a size of 0.
        save_large(folder / "large/broken.onnx", 1024, external=False)
        seconds([TOOL, folder / "large/broken.onnx", "-o", folder / "large/model.onnx"])
        compare("1 GiB, weights inside", folder / "large/model.onnx", rounds=1)
        return True
    if not YOLO.exists():
        print("skipped: ../shared/corpus is absent")
        return True
    met = compare("YOLOv8n", YOLO, rounds=7) >= 30
    print("\n" + verdict("Goal: 30", met))
    return met
