"""Large models beside cp, and real ones beside onnxslim and onnxsim."""

import os
import sys
from collections.abc import Callable, Mapping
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
    released,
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
        fix: Command = [released(), model, "-o", out / "model.onnx"]
        check: Command = [released(), "--check", model]
        copy: Command = ["cp", *model.parent.iterdir(), out]
        # The tool syncs external data by itself, so there cp alone is no match.
        times = medians(
            {
                "fix and sync": partial(synced, fix, out),
                "cp and sync": partial(synced, copy, out),
                "cp": partial(unsynced, copy, out),
                "check": partial(seconds, check, (1,)),
            }
            | ({} if external else {"fix": partial(unsynced, fix, out)}),
            rounds=3 if external else 9,
        )
        for work, ours, theirs, command, most in (
            (f"{name}, and `sync`", "fix and sync", "cp and sync", fix, 1.25 if external else 1.1),
            *([] if external else [(name, "fix", "cp", fix, 1.1)]),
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


def over_old_file(command: Command, output: Path) -> float:
    """The old file is the last run's, and has reached the disk."""
    if not output.exists():
        seconds(command)
    os.sync()
    return seconds(command)


def commands_for(model: Path, output: Path) -> dict[str, Command]:
    return {
        "released": [released(), model, "-o", output],
        "cp": ["cp", model, output],
        "development": [TOOL, model, "-o", output],
        "onnxslim": [PEERS / "onnxslim", model, output],
        "onnxsim": [PEERS / "onnxsim", model, output],
    }


def print_times(name: str, times: dict[str, float]) -> tuple[float, float]:
    """Returns the two ratios that have goals."""
    peer = min(times["onnxslim"], times["onnxsim"])
    over_copy, development = times["released"] / times["cp"], peer / times["development"]
    print_row(
        name,
        *(f"{time * 1000:,.1f}" for time in times.values()),
        f"{over_copy:.2f}",
        f"{peer / times['released']:.0f}",
        f"{development:.0f}",
    )
    return over_copy, development


def run_peers(folder: Path, large: bool = False) -> bool:
    if not large and not YOLO.exists():
        print("skipped: ../shared/corpus is absent")
        return True
    output = folder / "out/model.onnx"
    model = folder / "large/model.onnx" if large else YOLO
    commands = commands_for(model, output)
    print_header("Milliseconds", *commands, "Over `cp`", "Times as fast", "The same, development")
    into_new = {name: partial(unsynced, each, output.parent) for name, each in commands.items()}
    if large:
        # They cannot read a size of 0.
        save_large(folder / "large/broken.onnx", 1024, external=False)
        seconds([TOOL, folder / "large/broken.onnx", "-o", model])
        print_times("1 GiB, weights inside", medians(into_new, rounds=1))
        return True
    over_old = {name: partial(over_old_file, each, output) for name, each in commands.items()}

    def times_of(jobs: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        # In pairs, since whatever follows a Python program finds the processor's caches cold.
        near = medians({name: jobs[name] for name in ("released", "cp")}, rounds=51)
        return near | medians(
            {name: job for name, job in jobs.items() if name not in near}, rounds=7
        )

    new, _ = print_times("YOLOv8n, into a new file", times_of(into_new))
    old, development = print_times("YOLOv8n, over an old file", times_of(over_old))
    is_near_copy, is_fast = max(new, old) <= 1.5, development >= 30
    print("\n" + verdict("Goal: 1.5 times `cp`", is_near_copy))
    print(verdict("Goal: the development build is 30 times as fast over an old file", is_fast))
    return is_near_copy and is_fast
