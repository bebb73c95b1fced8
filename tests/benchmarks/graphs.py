"""Time against the number of nodes."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.benchmarks.measure import (
    TOOL,
    Command,
    medians,
    print_header,
    print_row,
    seconds,
    verdict,
)

FLOAT = onnx.TensorProto.FLOAT


def chain(nodes: int, broken: bool) -> onnx.ModelProto:
    """Resize up, Resize down and Relu, over and over. Where the sizes have a batch of 0, a node's
    input shape is unknown until the one before it is repaired."""
    lists = {"up": np.array([0, 2, 8, 8]), "down": np.array([0, 2, 4, 4])}
    if not broken:
        lists = {
            "up": np.array([1, 1, 2, 2], np.float32),
            "down": np.array([1, 1, 0.5, 0.5], np.float32),
        }
    gap = ["", ""] if broken else [""]
    steps = []
    for i in range(0, nodes, 3):
        steps.append(helper.make_node("Resize", [f"v{i}", *gap, "up"], [f"v{i + 1}"]))
        steps.append(helper.make_node("Resize", [f"v{i + 1}", *gap, "down"], [f"v{i + 2}"]))
        steps.append(helper.make_node("Relu", [f"v{i + 2}"], [f"v{i + 3}"]))
    ends = [[helper.make_tensor_value_info(f"v{i}", FLOAT, [1, 2, 4, 4])] for i in (0, nodes)]
    stored = [numpy_helper.from_array(value, name) for name, value in lists.items()]
    return helper.make_model(
        helper.make_graph(steps, "chain", ends[0], ends[1], stored),
        opset_imports=[helper.make_opsetid("", 19)],
        ir_version=9,
    )


def old_operators(nodes: int) -> onnx.ModelProto:
    """At opset 9, and each spelled in another way at opset 18."""
    kinds: list[tuple[str, dict[str, Any]]] = [
        ("Unsqueeze", {"axes": [0]}),
        ("ReduceMean", {"axes": [0], "keepdims": 0}),
        ("Clip", {"min": 0.0, "max": 6.0}),
        ("Softmax", {"axis": 1}),
    ]
    steps = [
        helper.make_node(op, [f"v{i}"], [f"v{i + 1}"], **attributes)
        for i, (op, attributes) in enumerate(kinds * (nodes // len(kinds)))
    ]
    ends = [[helper.make_tensor_value_info(f"v{i}", FLOAT, [1, 2, 4, 4])] for i in (0, nodes)]
    return helper.make_model(
        helper.make_graph(steps, "old", ends[0], ends[1]),
        opset_imports=[helper.make_opsetid("", 9)],
        ir_version=4,
    )


def doubling(depth: int) -> onnx.ModelProto:
    """Each function calls the one below it twice, and the lowest holds a Resize."""
    imports = 'opset_import: ["": 19, "local": 1]'
    bodies = [
        """s = Constant<value = float[4] {1, 1, 2, 2}>()
        up = Resize<mode = "linear">(x, "", s)
        y = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(up)""",
        *(f"a = local.f{i}(x) y = local.f{i}(a)" for i in range(depth)),
    ]
    return onnx.parser.parse_model(
        f"<ir_version: 9, {imports}> g (float[1,2,4,4] x) => (float[1,2,4,4] y)"
        f"{{ y = local.f{depth}(x) }}"
        + "".join(
            f'<domain: "local", {imports}> f{i} (x) => (y) {{ {body} }}'
            for i, body in enumerate(bodies)
        )
    )


def run_special_cases(folder: Path) -> bool:
    def time_of(model: onnx.ModelProto, flags: list[str], allowed: tuple[int, ...]) -> float:
        onnx.save(model, folder / "in.onnx")
        command: Command = [TOOL, folder / "in.onnx", "-o", folder / "out.onnx", *flags]
        return medians({"": partial(seconds, command, allowed)}, rounds=3)[""]

    print()
    print_header("Graph", "Time", "Goal")
    each = 1000 * time_of(old_operators(9_000), ["--opset", "18"], (0,)) / 9_000
    print_row("`--opset`, 9,000 nodes", f"{each:.3f} ms a node", verdict("1 ms", each <= 1))
    worst = max(time_of(doubling(d), ["--target", "no-resize"], (0, 2)) for d in range(8, 20))
    print_row(
        "functions that double at each level, at the slowest depth",
        f"{worst:.2f} s",
        verdict("2 s", worst <= 2),
    )
    return each <= 1 and worst <= 2


def run(folder: Path) -> bool:
    print_header("Graph", "9,000 nodes", "90,000 nodes", "Ratio", "Goal")
    met = True
    for name, broken, option in (
        ("scales to sizes", False, "--sizes=always"),
        ("each shape depends on the last fix", True, "--target=generic"),
        ("the same, for `no-resize`", True, "--target=no-resize"),
    ):
        paths = {str(nodes): folder / f"{nodes}.onnx" for nodes in (9_000, 90_000)}
        for nodes, path in paths.items():
            onnx.save(chain(int(nodes), broken), path)
        jobs = {
            nodes: partial(seconds, [TOOL, path, "-o", folder / "out.onnx", option])
            for nodes, path in paths.items()
        }
        small, large = medians(dict(jobs), rounds=3).values()
        met &= large <= 13 * small
        print_row(
            name,
            f"{small:.2f} s",
            f"{large:.2f} s",
            f"{large / small:.1f}",
            verdict("13", large <= 13 * small),
        )
    return run_special_cases(folder) and met
