"""Real backends: a sample of the conformance suite, and the models that each target is for."""

import json

import numpy as np
import onnx
import pytest
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize
from onnxruntime.quantization.execution_providers.qnn import get_qnn_qdq_config

from tests.conformance.backends import backend_named
from tests.conformance.suite import Suite, run_suite
from tests.support import oracle, runtime
from tests.support.oracle import Node
from tests.support.shared import CORPUS, needs_corpus
from tests.support.slow import slow
from tests.support.text_models import image, model_text
from tests.support.worker import Refused, Worker

EXPORTED = CORPUS / "exported"

EXPORT = """
<ir_version: 9, opset_import: ["": 17]>
g (float[1,3,4,4] x) => (float[1,3,8,8] y) {
  ones = Constant<value = float[2] {1, 1}>()
  twos = Constant<value = float[2] {2, 2}>()
  scales = Concat<axis = 0>(ones, twos)
  y = Resize<mode = "linear">(x, "", scales)
}"""


@pytest.mark.parametrize(
    "name",
    [
        "ort-cpu-1.26",
        "qnn-htp-float",
        slow("qnn-htp-uint8"),
        slow("qnn-htp-uint16"),
        slow("finn-plus-1.6"),
    ],
)
def test_conformance_sample(name):
    tally = run_suite(backend_named(name), static=25, dynamic=6, seed=100)
    assert tally.failures == []
    assert tally.counts["right after"] > 0


@pytest.mark.parametrize(
    "name", ["no-resize", "tract-0.23", "mnn-3.6", "ncnn-20261020", "opencv-5.0", "openvino-2026.4"]
)
def test_dynamic_sample(name):
    tally = run_suite(backend_named(name), static=0, dynamic=16, seed=100)
    assert tally.failures == []
    assert tally.counts["dynamic right"] > 0


@pytest.mark.parametrize(
    ("name", "other"), [("opencv-4.13", "qnn-htp"), slow("qnn-htp-float", "opencv")]
)
def test_one_file_suits_two_targets(name, other):
    tally = run_suite(backend_named(name).paired_with(other), static=25, dynamic=0, seed=100)
    assert (tally.failures, tally.counts["right after"]) == ([], 25)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_npu_takes_20_times_0_7_for_13(mode):
    attributes = {"mode": mode, "coordinate_transformation_mode": "align_corners"}
    node = Node([1, 4, 20, 8], 13, [1, 1, 0.7, 0.5], None, None, attributes)
    backend = backend_named("qnn-htp-float")
    with Worker(backend.environment, backend.worker) as worker:
        suite = Suite(backend, worker)
        suite.try_static(node)
    assert (suite.tally.counts["wrong"], suite.tally.failures) == (1, [])


QUANTIZED = """q = QuantizeLinear(x, k, z) d = DequantizeLinear(q, k, z) r = {}(d, , s)
    p = QuantizeLinear(r, k, z) y = DequantizeLinear(p, k, z)"""


@pytest.mark.parametrize(
    ("name", "shape", "scales", "attributes"),
    [
        # In NHWC it copies an axis that keeps its length.
        ("ort-cpu-1.26", [1, 15, 9, 4], [1, 1.1, 1.1, 1], {"mode": "cubic"}),
        # With align_corners these picks would rest on how one tie is broken.
        (
            "qnn-htp-float",
            [1, 2, 16, 14],
            [1, 1, 0.5, 1.7],
            {"mode": "nearest", "coordinate_transformation_mode": "asymmetric"},
        ),
        (
            "qnn-htp-float",
            [2, 3, 18, 1],
            [1, 1, 4, 4],
            {"mode": "linear", "coordinate_transformation_mode": "asymmetric"},
        ),
        # A MatMul would have 1,089 rows.
        ("qnn-htp-uint8", [1, 3, 4, 11, 11], [1, 1, 3, 3, 3], {"mode": "cubic", "antialias": 1}),
    ],
)
def test_node_that_a_backend_gets_wrong_in_a_rare_way(name, shape, scales, attributes, fix):
    backend, node = backend_named(name), oracle.Node(shape, 18, scales, attributes=attributes)
    listed = ", ".join(f"{key} = {json.dumps(value)}" for key, value in attributes.items())
    body = (QUANTIZED if backend.quantization else "y = {}(x, , s)").format(f"Resize<{listed}>")
    constants = (
        f"float[{len(shape)}] s = {{{str(scales)[1:-1]}}}, float k = {{0.007}}, uint8 z = {{60}}"
    )
    output = f"float[{','.join('?' * len(shape))}]"
    _, fixed = fix(
        model_text(f"float{shape} x", body, constants, output, 18), "--target", backend.target
    )
    x = image(*shape)
    with Worker(backend.environment, backend.worker) as worker:
        (y,) = worker.run(fixed, {"x": x})
    np.testing.assert_allclose(
        y, oracle.resize(node, x), atol=0.03 if backend.quantization else 4e-3
    )


def test_crop_that_ends_on_the_last_input_is_right_on_tract(fix):
    body = 'y = Resize<coordinate_transformation_mode = "tf_crop_and_resize">(x, r, , n)'
    constants = "float[8] r = {0,0,0,0.3,1,1,1,1.25}, int64[4] n = {1,1,2,20}"
    text, inputs = model_text("float[1,1,2,13] x", body, constants), {"x": image(1, 1, 2, 13)}
    with Worker("tract", "tract") as worker:
        (y,) = worker.run(fix(text, "--target", "tract")[1], inputs)
    np.testing.assert_array_equal(y, runtime.run(onnx.parser.parse_model(text), inputs)[0])


@pytest.mark.parametrize("activations", [QuantType.QUInt8, QuantType.QUInt16])
@pytest.mark.parametrize("sizes", ["auto", "never"])
def test_fixing_first_keeps_the_qnn_quantizer_off_the_scales(activations, sizes, fix, tmp_path):
    inputs = runtime.noise(onnx.parser.parse_model(EXPORT))

    class Calibration(CalibrationDataReader):
        def __init__(self):
            self.batches = iter([inputs])

        def get_next(self):
            return next(self.batches, None)

    def quantized(path):
        result = tmp_path / "quantized.onnx"
        quantize(path, result, get_qnn_qdq_config(path, Calibration(), activation_type=activations))
        return runtime.try_run(result, inputs)

    _, fixed = fix(EXPORT, "--sizes", sizes)
    assert quantized(tmp_path / "model.onnx") is None
    np.testing.assert_allclose(quantized(fixed)[0], runtime.run(fixed, inputs)[0], atol=0.02)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("yolov8n_op11_static.qdq_u8", []),
        ("vocoder_op17_dynamic.qnn_u8", ["--input-shape", "input:1,80,16"]),
    ],
)
def test_whole_model_loads_on_the_npu(name, flags, fix):
    _, fixed = fix(EXPORTED / f"{name}.onnx", "--target", "qnn-htp", *flags)
    with Worker("qnn", "qnn_htp") as npu:
        assert npu.run(fixed, {}) == []


@pytest.mark.slow
@needs_corpus
@pytest.mark.parametrize("environment", ["qonnx-0.3", "qonnx-1.0"])
@pytest.mark.parametrize("name", ["lraspp_op17_static", "lraspp_op17_static.qonnx030"])
def test_qonnx_cleans_and_executes_lraspp(environment, name, fix):
    source = EXPORTED / "lraspp_op17_static.onnx"
    inputs = runtime.noise(onnx.load(source))
    (expected,) = runtime.run(source, inputs)
    _, fixed = fix(EXPORTED / f"{name}.onnx", "--target", "qonnx")
    with Worker(environment, "qonnx") as qonnx:
        np.testing.assert_allclose(
            qonnx.run(fixed, inputs)[0], expected, atol=1e-4 * np.abs(expected).max()
        )
        if environment == "qonnx-0.3":
            with pytest.raises(Refused):
                qonnx.run(EXPORTED / f"{name}.onnx", inputs)


@needs_corpus
@pytest.mark.parametrize("form", [[], ["--select", "gather"], ["--select", "depth-to-space"]])
def test_yolo_for_the_qualcomm_gpu(form, fix):
    source = EXPORTED / "yolov8n_op11_static.onnx"
    _, fixed = fix(source, "--target", "qnn-gpu", *form)
    before, after = onnx.load(source), onnx.shape_inference.infer_shapes(onnx.load(fixed))
    assert "Resize" not in {node.op_type for node in after.graph.node}
    added = {node.output[0] for node in after.graph.node if "Resize" in node.name}
    assert {
        len(value.type.tensor_type.shape.dim)
        for value in after.graph.value_info
        if value.name in added
    } == {4}
    inputs = runtime.noise(before)
    np.testing.assert_array_equal(
        runtime.run(fixed, inputs, optimize=False)[0],
        runtime.run(source, inputs, optimize=False)[0],
    )
