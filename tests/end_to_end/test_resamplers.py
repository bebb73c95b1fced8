"""GridSample, AffineGrid and RoiAlign: what replaces them, and where."""

import dataclasses
import itertools
import json
import os

import jsonschema
import numpy as np
import onnx
import pytest
from onnxruntime import quantization

from tests.conformance.backends import backend_named
from tests.conformance.resamplers import run_resamplers
from tests.conformance.runners import spoiled
from tests.support import resampler_oracle as oracle
from tests.support import resamplers, runtime
from tests.support.resamplers import OPERATORS, AffineGrid, GridSample, RoiAlign
from tests.support.slow import slow
from tests.support.text_models import image, model_text, operators_of
from tests.support.tool import ROOT, run_tool
from tests.support.worker import Worker

VARIABLES = os.environ | {"ONNX_RESIZE_FIX_RUNTIME": str(runtime.LIBRARY)}
WARP = GridSample(17, (1, 3, 9, 12), (7, 8))
POOL = RoiAlign(17, (2, 4, 11, 14), (3, 2), sampling_ratio=2, half_pixel=True, scale=0.5)
SETTINGS = list(
    itertools.product(["linear", "nearest", "cubic"], ["zeros", "border", "reflection"], [0, 1])
)


def assert_computes(path, case, run=0, tolerance=2e-5):
    actual = runtime.run(path, case.inputs(run))[0]
    np.testing.assert_allclose(actual, case.expected(run), atol=tolerance)


def test_oracle_agrees_with_onnx_runtime():
    # ONNX Runtime has no RoiAlign in opset 22.
    for case in resamplers.cases(7, 150, newest_opset=21):
        assert_computes(case.model(), case)


@pytest.mark.parametrize(
    "name",
    [
        *("no-resize", "opencv-4.13", "opencv-5.0", "openvino-2026.4", "tract-0.23", "mnn-3.6"),
        *("ncnn-20261020", "qnn-htp-float"),
        *map(slow, ["webgpu-0.4", "litert-2.6", "tensorrt-rtx-1.7"]),
    ],
)
def test_conformance_sample(name):
    trial = run_resamplers(backend_named(name), seed=300, static=20, dynamic=4)
    assert trial.failures == []
    assert trial.counts["right"] > 0


@pytest.mark.parametrize("form", ["gather,weighted-gather", "matmul"])
@pytest.mark.parametrize(("mode", "padding", "align"), SETTINGS)
def test_ties_borders_and_far_points_come_out_as_in_onnx_runtime(fix, form, mode, padding, align):
    case = GridSample(16, (2, 2, 4, 9), (20, 21), mode=mode, padding=padding, align_corners=align)
    steps = np.random.default_rng(0).integers(-60, 61, (2, 20, 21, 2))
    inputs = case.inputs() | {"grid": np.float32(steps / [16, 12])}
    _, fixed = fix(case.model(), "--target", "no-resample", "--select", form)
    assert not OPERATORS & operators_of(fixed)
    expected = runtime.run(case.model(), inputs)[0]
    actual = runtime.run(fixed, inputs)[0]
    np.testing.assert_allclose(actual, expected, atol=0 if mode == "nearest" else 2e-5)


@pytest.mark.parametrize("name", ["no-resize", "opencv-4.13", "mnn-3.6"])
@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
def test_wild_coordinates_spoil_only_their_own_outputs(fix, name, mode):
    backend = backend_named(name)
    case = GridSample(16, (1, 3, 6, 7), (4, 8), mode=mode, padding="reflection")
    inputs, expected = case.inputs(), case.expected()
    inputs["grid"][0, 0, :, 0] = [np.nan, np.inf, -np.inf, 1e30, -1e30, 3e9, -3e9, 0]
    inputs["grid"][0, 0, ::2, 1] = np.nan
    _, fixed = fix(case.model(), "--target", f"{backend.target},no-resample")
    with Worker(backend.environment, backend.worker) as worker:
        actual = worker.run(fixed, inputs)[0]
    np.testing.assert_allclose(actual[:, :, 1:], expected[:, :, 1:], atol=2e-5)


def test_nearest_copies_an_infinity_and_pads_with_zeros(fix):
    case = dataclasses.replace(WARP, mode="nearest")
    inputs = case.inputs() | {"x": np.full(case.shape, -np.inf, np.float32)}
    _, fixed = fix(case.model(), "--target", "no-resample")
    expected = runtime.run(case.model(), inputs)[0]
    assert {*expected.flat} == {0, -np.inf}
    np.testing.assert_array_equal(runtime.run(fixed, inputs)[0], expected)


@pytest.mark.parametrize("shape", [(1, 2, 1, 1), (2, 1, 1, 5), (1, 2, 2, 1)])
@pytest.mark.parametrize("dynamic", [False, True])
def test_axes_of_one_pixel(fix, shape, dynamic):
    for mode, padding, align in SETTINGS[::2]:
        case = GridSample(20, shape, (3, 4), dynamic=dynamic, mode=mode, padding=padding)
        case = dataclasses.replace(case, align_corners=bool(align))
        assert_computes(fix(case.model(), "--target", "no-resample")[1], case)


@pytest.mark.parametrize("case", [WARP, POOL, AffineGrid(20, (2, 3, 4, 5), (6, 7))])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 2e-3), (np.float64, 1e-9)])
def test_other_floats(fix, case, dtype, tolerance):
    case = dataclasses.replace(case, dtype=dtype)
    _, fixed = fix(case.model(), "--target", "no-resample")
    assert runtime.run(fixed, case.inputs())[0].dtype == dtype
    assert_computes(fixed, case, tolerance=tolerance)


def test_affine_grid_of_one_row_follows_onnx_runtime(fix):
    case = AffineGrid(20, (1, 3, 4, 5), (1, 5), align_corners=True)
    _, fixed = fix(case.model(), "--target", "no-resample")
    expected = runtime.run(case.model(), case.inputs())[0]
    np.testing.assert_allclose(runtime.run(fixed, case.inputs())[0], expected, atol=1e-6)


@pytest.mark.parametrize("ratio", [0, 2, 5])
@pytest.mark.parametrize("half_pixel", [False, True])
def test_boxes_of_any_size_and_number(fix, ratio, half_pixel):
    case = dataclasses.replace(POOL, sampling_ratio=ratio, half_pixel=half_pixel, dynamic=True)
    _, fixed = fix(case.model(), "--target", "no-resample")
    # Whole widths, a point, a box turned inside out, one far larger than the image, one outside.
    boxes = np.float32(
        [[0, 0, 28, 18], [3, 3, 3, 3], [9, 9, 2, 4], [-200, -90, 301, 410], [50, 50, 70, 70]]
    )
    for count in (5, 1, 0):
        inputs = case.inputs() | {"boxes": boxes[:count], "images": np.arange(count) % 2}
        expected = oracle.roi_align(*inputs.values(), case.size, case.scale, ratio, half_pixel)
        np.testing.assert_allclose(runtime.run(fixed, inputs)[0], expected, atol=2e-5)


def test_max_mode_is_reported_and_left(fix):
    model = POOL.model()
    next(each for each in model.graph.node[0].attribute if each.name == "mode").s = b"max"
    result, fixed = fix(model, "--target", "tract", status=1)
    assert "disagree about what RoiAlign computes in max mode" in result.stdout
    assert onnx.load(fixed) == model
    fix(model, "--target", "openvino")


@pytest.mark.parametrize("target", ["generic", "no-resize", "ort-cpu", "openvino", "opencv@5"])
def test_node_that_works_stays(fix, target):
    for case in (WARP, POOL):
        result, fixed = fix(case.model(), "--target", target)
        assert result.rules == []
        assert onnx.load(fixed) == case.model()


@pytest.mark.parametrize(
    ("case", "target", "opset"),
    [
        (GridSample(13, (1, 3, 5, 6), (4, 4), domain="com.microsoft"), "openvino", 16),
        (dataclasses.replace(POOL, opset=11, half_pixel=False), "mnn", 16),
        (dataclasses.replace(POOL, sampling_ratio=0, explicit=False), "openvino", 17),
        (dataclasses.replace(WARP, opset=20), "tensorrt", 20),
    ],
)
def test_other_attributes_are_enough(fix, case, target, opset):
    result, fixed = fix(case.model(), "--target", target)
    model = onnx.load(fixed)
    assert "[respell]" in result.stdout
    assert [(node.name, node.domain) for node in model.graph.node] == [(case.nodes()[0].name, "")]
    assert model.opset_import[0].version == opset
    assert_computes(fixed, case)


def test_mode_with_the_name_of_another_opset_is_repaired_without_a_target(fix):
    model = WARP.model()
    model.opset_import[0].version, model.ir_version = 20, 9
    assert runtime.try_run(model, WARP.inputs()) is None
    assert_computes(fix(model)[1], WARP)


def test_constant_grid_that_scales_becomes_a_resize(fix):
    case = GridSample(16, (1, 3, 6, 8), (12, 16), padding="border", grid="resize")
    _, fixed = fix(case.model(), "--target", "opencv")
    assert operators_of(fixed) == {"Resize"}
    assert_computes(fixed, case)


def test_constant_grid_becomes_constant_indices(fix):
    case = dataclasses.replace(WARP, grid="constant")
    _, fixed = fix(case.model(), "--target", "opencv")
    assert operators_of(fixed) <= {"Gather", "Mul", "Add", "Reshape", "Transpose"}
    assert "grid" not in {each.name for each in onnx.load(fixed).graph.initializer}
    assert_computes(fixed, case)


@pytest.mark.parametrize(
    ("case", "batched"),
    [(WARP, {"x", "grid", "y"}), (dataclasses.replace(POOL, shape=(1, 4, 11, 14)), {"x"})],
)
def test_batch_can_still_be_edited(fix, case, batched):
    model = onnx.load(fix(case.model(), "--target", "no-resample")[1])
    for value in [*model.graph.input, *model.graph.output]:
        if value.name in batched:
            value.type.tensor_type.shape.dim[0].dim_value = 3
    assert_computes(model, dataclasses.replace(case, shape=(3, *case.shape[1:])))


@pytest.mark.parametrize(
    ("case", "opset"),
    [
        (WARP, 11),
        (WARP, 9),
        (POOL, 13),
        (GridSample(20, (1, 2, 3, 4, 5), (3, 3, 3), grid="affine"), 17),
    ],
)
def test_opset_that_lacks_the_operator(fix, case, opset):
    result, fixed = fix(case.model(), "--opset", opset)
    assert "has no such" in result.stdout
    assert onnx.load(fixed).opset_import[0].version == opset
    onnx.checker.check_model(fixed, full_check=True)
    assert_computes(fixed, case)


def test_subgraphs_and_functions(fix):
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 17, "local": 1]>
        g (float[1,2,5,6] x, float[1,4,4,2] grid, bool flag) => (float[1,2,4,4] y) {
          a = local.warp<padding = "border">(x, grid)
          b = local.warp<padding = "zeros">(a, grid)
          y = If(flag) <then_branch = one () => (float[1,2,4,4] c) { c = GridSample(b, grid) },
                        else_branch = two () => (float[1,2,4,4] d) { d = Neg(b) }>
        }
        <domain: "local", opset_import: ["": 17]>
        warp<padding>(x, grid) => (y) {
            y = GridSample<padding_mode: string = @padding>(x, grid) }""")
    _, fixed = fix(model, "--target", "no-resample")
    assert "= GridSample" not in onnx.printer.to_text(onnx.load(fixed))
    inputs = {"x": image(1, 2, 5, 6), "grid": image(1, 4, 4, 2) * 3 - 1.5, "flag": np.array(True)}
    np.testing.assert_allclose(
        runtime.run(fixed, inputs)[0], runtime.run(model, inputs)[0], atol=1e-5
    )


def test_quantized_data(fix, tmp_path):
    case = dataclasses.replace(WARP, mode="cubic")
    model = case.model()
    model.graph.node[0].input[0], model.graph.node[0].output[0] = "before", "after"
    model.graph.node.insert(0, onnx.helper.make_node("Conv", ["x", "w"], ["before"]))
    model.graph.node.append(onnx.helper.make_node("Conv", ["after", "w"], ["y"]))
    weights = np.eye(3, dtype=np.float32)[..., None, None]
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, tmp_path / "float.onnx")

    class Samples(quantization.CalibrationDataReader):
        left = iter([case.inputs()])

        def get_next(self):
            return next(self.left, None)

    types = dict.fromkeys(["activation_type", "weight_type"], quantization.QuantType.QUInt8)
    quantization.quantize_static(tmp_path / "float.onnx", tmp_path / "q.onnx", Samples(), **types)
    _, fixed = fix(tmp_path / "q.onnx", "--target", "qnn-htp")
    with Worker("qnn", "qnn_htp") as npu:
        np.testing.assert_allclose(npu.run(fixed, case.inputs())[0], case.expected(), atol=0.03)
    verified = run_tool(
        tmp_path / "q.onnx", "-o", fixed, "--target", "no-resample", "--verify", variables=VARIABLES
    )
    assert (verified.status, "1 node alone" in verified.stdout) == (0, True), verified.stdout


def test_image_that_is_too_large_for_float16_is_reported(fix):
    case = GridSample(16, (1, 3, 540, 960), (4, 4), mode="cubic")
    result, _ = fix(case.model(), "--target", "qnn-htp", status=1)
    assert "may compute in float16" in result.stdout


def test_target_that_needs_static_shapes_gives_the_pins(fix):
    case = dataclasses.replace(WARP, dynamic=True, mode="cubic")
    result, _ = fix(case.model(), "--target", "qnn-htp", status=1)
    assert "--input-shape" in result.stdout
    pins = [
        f"--input-shape={name}:{','.join(map(str, x.shape))}" for name, x in case.inputs().items()
    ]
    assert_computes(fix(case.model(), "--target", "qnn-htp", *pins)[1], case)


@pytest.mark.parametrize(
    "body",
    [
        'y = GridSample<mode = "sinc">(x, grid)',
        "y = GridSample(x, x)",
        "y = RoiAlign<output_height = 0>(x, grid, x)",
        "y = AffineGrid(x, grid)",
    ],
)
def test_node_that_is_not_valid_is_reported(fix, body):
    model = model_text("float[1,3,4,4] x, float[1,4,4,2] grid", body, opset=20)
    result, _ = fix(model, "--target", "no-resample", status=1)
    assert "is not valid" in result.stdout


def test_reports_and_baselines(tmp_path):
    onnx.save(GridSample(20, (1, 3, 9, 12), (7, 8), grid="affine").model(), tmp_path / "m.onnx")
    check = ["--check", tmp_path / "m.onnx", "--target", "tract"]
    report = run_tool(*check, "--format", "json").json
    jsonschema.validate(report, json.loads((ROOT / "docs/report.schema.json").read_text()))
    model = report["models"][0]
    assert (model["resize_nodes"], model["nodes"]) == (0, [])
    others = [(each["kind"], each["result"]) for each in model["other_nodes"]]
    assert others == [("AffineGrid", "replaced"), ("GridSample", "kept")]
    assert [(each["node_index"], each["other_node_index"]) for each in model["findings"]] == [
        (None, 0)
    ]
    assert "GridSample, linear, zeros" in run_tool(*check, "--format", "html").stdout

    survey = run_tool("--survey", tmp_path / "m.onnx", "--format", "json").json["models"][0]
    verdicts = {row["target"]: row["verdict"] for row in survey["survey"]}
    assert [verdicts[name] for name in ("ort-cpu", "opencv", "finn")] == [
        "right",
        "fixable",
        "unfixable",
    ]

    assert run_tool(*check).status == 1
    run_tool(*check, "--write-baseline", tmp_path / "baseline.json")
    assert run_tool(*check, "--baseline", tmp_path / "baseline.json").status == 0


@pytest.mark.parametrize(
    ("message", "target"),
    [
        ('OpenCV(4.13.0) Can\'t create layer "warp" of type "GridSample"', "opencv"),
        ("Unimplemented(RoiAlign) ToTypedTranslator", "tract"),
        ("Unsupported operator: AffineGrid", "no-resample"),
    ],
)
def test_explain(message, target):
    assert f"--target {target}\n" in run_tool("--explain", message).stdout


@pytest.mark.parametrize("case", [WARP, POOL, dataclasses.replace(POOL, dynamic=True)])
@pytest.mark.parametrize(
    "ways", ["wrong={}", "refuses={}", "refuses={},refuses=Gather,refuses=GatherElements"]
)
def test_runner_finds_a_replacement(tmp_path, case, ways):
    onnx.save(case.model(), tmp_path / "model.onnx")
    runner = spoiled(ways.format(type(case).__name__)).flags
    fixed = tmp_path / "fixed.onnx"
    result = run_tool(tmp_path / "model.onnx", "-o", fixed, *runner, variables=VARIABLES)
    assert (result.status, "confirmed by a run" in result.stdout) == (0, True), result.stdout
    assert not OPERATORS & operators_of(fixed)
    assert_computes(fixed, case)


@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
def test_stored_image_loads_in_opencv_4(fix, mode):
    case = dataclasses.replace(WARP, mode=mode)
    model, inputs = case.model(), case.inputs()
    model.graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop("x"), "x"))
    del model.graph.input[0]
    _, fixed = fix(model, "--target", "opencv@4")
    with Worker("opencv-4", "opencv") as worker:
        np.testing.assert_allclose(worker.run(fixed, inputs)[0], case.expected(), atol=2e-5)


# From 5 inputs it gives 3 outputs, where onnx's inference says 4.
UNEVEN_POOL = "p = MaxPool<kernel_shape=[2,2], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x)"


def test_no_replacement_reads_a_shape_that_onnx_runtime_folds_wrongly(fix):
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": 17]>
        g (float[1,2,5,5] x, float[1,4,4,2] grid) => (float[1,2,4,4] y) {{
            {UNEVEN_POOL}
            y = GridSample(p, grid) }}""")
    result, fixed = fix(model, "--target", "no-resample", status=1)
    assert "optimizer gets wrong at this input size" in result.stdout
    inputs = runtime.noise(model)
    np.testing.assert_array_equal(runtime.run(fixed, inputs), runtime.run(model, inputs))


def test_no_pin_makes_onnx_runtime_fold_a_shape_wrongly(fix, tmp_path):
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": 17]>
        g (float[1,2,h,w] x) => (float[1,2,?,?] y) {{
            {UNEVEN_POOL}
            sizes = Shape(p)
            y = Resize(x, , , sizes) }}""")
    onnx.save(model, tmp_path / "pool.onnx")
    result = run_tool(tmp_path / "pool.onnx", "--check", "--input-shape", "x:1,2,5,5")
    assert (result.status, "gets the output shape of" in result.stderr) == (2, True)
    fix(model, "--input-shape", "x:1,2,6,6")
