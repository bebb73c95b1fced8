"""The tool's sampling table, written into the graph, against onnx's reference and ONNX Runtime."""

from itertools import islice

import numpy as np
import onnx

from tests.conformance.features import has_fractional_product
from tests.support import nodes, oracle, runtime
from tests.support.tool import run_tool
from tests.support.worker import Worker


def has_near_tie(node):
    """Whether rounding decides which input is nearest, or whether a crop falls outside."""
    scales, lengths = oracle.scales_and_lengths(node)
    crops = node.coordinates == "tf_crop_and_resize"
    if node.mode != "nearest" and not crops:
        return False
    count = len(node.axes)
    roi = node.roi if crops else [0] * count + [1] * count
    for i, axis in enumerate(node.axes):
        scale = scales[i]
        if not crops and node.coordinates != "align_corners" and scale in (0.25, 0.5, 1, 2, 4):
            continue
        for output in range(lengths[i]):
            x = oracle.coordinate(
                node.coordinates,
                output,
                scale,
                node.shape[axis],
                lengths[i],
                roi[i],
                roi[count + i],
            )
            if x != 0 and abs(2 * x - round(2 * x)) < 1e-4:
                return True
    return False


def reference_is_settled_against(node):
    lengths = oracle.scales_and_lengths(node)[1]
    uses_lengths = node.coordinates in ("align_corners", "tf_crop_and_resize")
    double_lengths = [
        int(node.shape[axis] * float(np.float32(scale)))
        for axis, scale in zip(node.axes, node.scales or [], strict=False)
    ]
    return (
        node.opset < 11
        or has_near_tie(node)
        or (uses_lengths and has_fractional_product(node))
        or (node.coordinates == "pytorch_half_pixel" and 1 in lengths)
        or (node.scales is not None and double_lengths != lengths)
    )


def runtime_is_settled_against(node):
    scales, lengths = oracle.scales_and_lengths(node)
    copies = lengths == [node.shape[axis] for axis in node.axes]
    ignores_roi = node.coordinates == "tf_crop_and_resize" and any(
        scale == 1 and (node.roi[i], node.roi[len(scales) + i]) != (0, 1)
        for i, scale in enumerate(scales)
    )
    return copies or ignores_roi or has_near_tie(node)


def test_table_agrees_with_both_apart_from_the_settled_disagreements(tmp_path):
    compared = {"reference": 0, "runtime": 0}
    with Worker("test", "ort") as worker:
        for node in islice(nodes.random_nodes(seed=7), 400):
            onnx.save(nodes.model_of(node), tmp_path / "node.onnx")
            assert (
                run_tool(
                    tmp_path / "node.onnx", "-o", tmp_path / "table.onnx", "--target", "no-resize"
                ).status
                == 0
            )
            data = nodes.data_for(node)
            (actual,) = runtime.run(tmp_path / "table.onnx", {"x": data})
            answers = {
                "reference": None
                if reference_is_settled_against(node)
                else nodes.reference_output(node, data),
                "runtime": None
                if runtime_is_settled_against(node)
                else nodes.runtime_output(worker, node, data),
            }
            np.testing.assert_allclose(
                actual, oracle.resize(node, data), atol=1e-5, err_msg=str(node)
            )
            for judge, answer in answers.items():
                if answer is not None:
                    np.testing.assert_allclose(
                        actual, answer, atol=1e-4, err_msg=f"{judge}: {node}"
                    )
                    compared[judge] += 1
    assert min(compared.values()) > 140
