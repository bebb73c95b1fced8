"""Time against the number of nodes."""

from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.benchmarks.measure import TOOL, medians, print_header, print_row, seconds, verdict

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


def run(folder: Path) -> bool:
    print_header("Graph", "9,000 nodes", "90,000 nodes", "Ratio", "Goal")
    met = True
    for name, broken, target in (
        ("scales to sizes", False, "generic"),
        ("each shape depends on the last fix", True, "generic"),
        ("the same, for `no-resize`", True, "no-resize"),
    ):
        paths = {str(nodes): folder / f"{nodes}.onnx" for nodes in (9_000, 90_000)}
        for nodes, path in paths.items():
            onnx.save(chain(int(nodes), broken), path)
        jobs = {
            nodes: partial(seconds, [TOOL, path, "-o", folder / "out.onnx", "--target", target])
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
    return met
