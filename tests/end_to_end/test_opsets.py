"""--opset on operators other than Resize: a result is valid and computes the same, or is declined.

`python -m tests.end_to_end.test_opsets SEED` sweeps all of onnx's node tests."""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support import runtime
from tests.support.tool import run_tool

NODE_TESTS = Path(onnx.__file__).parent / "backend/test/data/node"
OPSETS = (7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19, 20, 21, 22, 25)

BRANCHES = """c = Constant<value = bool {1}>() y = If(c) <
  then_branch = a () => (float[?,?,?,?] p) { p = Relu(x) },
  else_branch = b () => (float[?,?,?,?] q) { q = %s }>"""
POOL = "kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1"

# The opset of a body that reads x[2,3,4,5], and the lowest and highest that it must convert to.
BODIES = [
    (9, 7, 25, "y = Softmax(x)"),
    (11, 7, 25, "y = Hardmax<axis = 1>(x)"),
    (11, 7, 25, "y = LogSoftmax<axis = -2>(x)"),
    (13, 7, 25, "y = Softmax(x)"),
    (13, 7, 25, "y = Hardmax<axis = -3>(x)"),
    (9, 7, 25, "y, z = Split<axis = 2>(x)"),
    (11, 7, 25, "y, z = Split<axis = -1, split = [1, 4]>(x)"),
    (18, 7, 25, "y, z = Split<axis = 3, num_outputs = 2>(x)"),
    (9, 7, 25, "y = Slice<starts = [1], ends = [9223372036854775807], axes = [2]>(x)"),
    (13, 7, 25, "y = Slice(x, one, two, last, one)"),
    (13, 10, 25, "y = Slice(x, one, last, last, two)"),
    (9, 7, 25, "y = Pad<pads = [0, 0, 1, 0, 0, 0, 2, 1], value = 1.5>(x)"),
    (18, 7, 25, 'p = Concat<axis = 0>(one, two) y = Pad<mode = "edge">(x, p, "", last)'),
    (19, 19, 25, 'p = Concat<axis = 0>(one, two) y = Pad<mode = "wrap">(x, p, "", last)'),
    (9, 9, 25, "y = MeanVarianceNormalization(x)"),
    (9, 7, 25, "y = Clip<max = 0.5>(x)"),
    (13, 7, 25, 'h = Constant<value_float = 0.5>() y = Clip(x, "", h)'),
    (7, 7, 25, "y, unused = Dropout<ratio = 0.3>(x)"),
    (9, 7, 25, "y, z = TopK<k = 2>(x)"),
    (11, 11, 25, "y, z = TopK<largest = 0>(x, two)"),
    (11, 7, 25, "u = Unsqueeze<axes = [-1, 1]>(x) y = Squeeze<axes = [-1]>(u)"),
    (11, 7, 25, "y = ReduceSum<axes = [-1, 1]>(x) z = ReduceMax<keepdims = 0>(x)"),
    (18, 7, 25, "y = ReduceMean<noop_with_empty_axes = 1>(x, last)"),
    (18, 18, 25, "y = ReduceMean<noop_with_empty_axes = 1>(x)"),
    (13, 7, 25, "y = Gather<axis = -2>(x, last) z = Flatten<axis = -1>(x)"),
    (13, 11, 25, "i = ArgMax<axis = 1>(x) n = Neg(i) y = Gather<axis = 1>(x, n)"),
    (
        9,
        9,
        25,
        "i = ArgMax<axis = 1>(x) u = ReduceMin<axes = [1]>(x) y = Scatter<axis = 1>(x, i, u)",
    ),
    (
        13,
        9,
        25,
        "i = ArgMax(x) u = ReduceMin<axes = [0]>(x) y = ScatterElements<axis = -4>(x, i, u)",
    ),
    (13, 7, 25, "f = Flatten(x) y = Gemm<transB = 1>(f, f)"),
    (13, 8, 25, "m = ReduceMean(x) y = Max(x, m)"),
    (14, 7, 25, "y = Reshape<allowzero = 1>(x, last)"),
    (13, 7, 25, BRANCHES % "Neg(x)"),
    (13, 11, 25, BRANCHES % "Concat<axis = 0>(x, x)"),
    (11, 10, 25, f"y = MaxPool<{POOL}>(x)"),
    (11, 10, 21, f"y = MaxPool<{POOL}, pads = [1, 1, 1, 1]>(x)"),
    (11, 10, 18, f"y = AveragePool<{POOL}, count_include_pad = 1>(x)"),
    (19, 7, 25, "y = AveragePool<kernel_shape = [2, 2], dilations = [1, 1]>(x)"),
    (
        16,
        8,
        25,
        'g = Slice(x, one, three, last) y = GridSample<mode = "bicubic">(x, g)',
    ),
]


def model_of(opset, body):
    outputs = "y, z" if "z =" in body else "y"
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": {opset}]> g (float[2,3,4,5] x) => ({outputs})
        <int64[1] one = {{1}}, int64[1] two = {{2}}, int64[1] three = {{3}}, int64[1] last = {{-1}}>
        {{ {body} }}"""
    )
    results = runtime.run(model, runtime.noise(model), optimize=False)
    for output, result in zip(model.graph.output, results, strict=True):
        element = onnx.helper.np_dtype_to_tensor_dtype(result.dtype)
        output.type.CopyFrom(onnx.helper.make_tensor_type_proto(element, [None] * result.ndim))
    return model


def node_test(folder, rng):
    """One of onnx's tests, often relabelled to an older opset or with its parameters stored."""
    model = onnx.load(folder / "model.onnx")
    if not all(value.type.HasField("tensor_type") for value in model.graph.input):
        return None
    inputs = {}
    stores = rng.random() < 0.8
    for index, value in enumerate(list(model.graph.input)):
        tensor = onnx.load_tensor(folder / f"test_data_set_0/input_{index}.pb")
        if index > 0 and stores:
            tensor.name = value.name
            model.graph.initializer.append(tensor)
            model.graph.input.remove(value)
        else:
            inputs[value.name] = numpy_helper.to_array(tensor)
    model.ir_version = max(model.ir_version, 4)
    own = model.opset_import[0].version
    for opset in (*rng.sample(OPSETS, 2), own):
        model.opset_import[0].version = opset
        if model.opset_import[0].domain == "" and is_valid(model):
            return model, inputs
    return None


def is_valid(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def convert_all(folder, cases, opsets):
    """Checks each result. Returns the (name, opset) pairs that were converted, and the faults."""
    (folder / "in").mkdir()
    expected = {}
    for name, (model, inputs) in cases.items():
        onnx.save(model, folder / f"in/{name}.onnx")
        expected[name] = runtime.try_run(model, inputs, optimize=False)
    converted, faults = set(), []
    for opset in opsets:
        output = folder / str(opset)
        result = run_tool(folder / "in", "--output-dir", output, "--opset", opset)
        assert result.status in (0, 1), result.stderr
        for name, (original, inputs) in cases.items():
            model = onnx.load(output / f"{name}.onnx")
            if model.opset_import[0].version != opset:
                assert model == original
                continue
            converted.add((name, opset))
            try:
                onnx.checker.check_model(model, full_check=True)
                if expected[name] is not None:
                    actual = runtime.run(model, inputs, optimize=False)
                    for ours, theirs in zip(actual, expected[name], strict=True):
                        assert_same(ours, theirs)
            except Exception as error:
                # ONNX Runtime lacks some operators for some types, in some opsets.
                if "NOT_IMPLEMENTED" not in str(error):
                    source = original.opset_import[0].version
                    faults.append(f"{name}, {source} to {opset}: {str(error)[:300]}")
    return converted, faults


def assert_same(actual, expected):
    if isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-7, strict=True)
    else:
        np.testing.assert_equal(actual, expected)


def sweep(folder, seed, count=None):
    rng = random.Random(seed)
    others = ("resize", "upsample", "bernoulli", "training_dropout", "_expanded")
    tests = [
        path for path in sorted(NODE_TESTS.iterdir()) if not any(w in path.name for w in others)
    ]
    drawn = {path.name: node_test(path, rng) for path in rng.sample(tests, count or len(tests))}
    return convert_all(folder, {name: case for name, case in drawn.items() if case}, OPSETS)


def test_operators_that_changed_convert_as_far_as_they_can(tmp_path):
    models = [model_of(opset, body) for opset, _, _, body in BODIES]
    cases = {str(index): (model, runtime.noise(model)) for index, model in enumerate(models)}
    converted, faults = convert_all(tmp_path, cases, OPSETS)
    assert faults == []
    for index, (_, lowest, highest, body) in enumerate(BODIES):
        reached = [opset for opset in OPSETS if (str(index), opset) in converted]
        assert reached == [opset for opset in OPSETS if lowest <= opset <= highest], body


def test_a_sample_of_onnx_node_tests_keeps_its_outputs(tmp_path):
    converted, faults = sweep(tmp_path, seed=0, count=120)
    assert faults == []
    assert len(converted) > 500


def newer(opset, body):
    return f"""<ir_version: 14, opset_import: ["": {opset}]>
    g (float[1,2,4,4] x) => (float[1,2,8,8] y) <float[4] s = {{1, 1, 2, 2}}> {{
      r = Resize<mode = "linear">(x, "", s)
      {body}
    }}"""


@pytest.mark.parametrize("opset", [19, 29, 99])
def test_a_newer_file_keeps_its_versions_and_new_types(fix, opset):
    model = onnx.parser.parse_model(newer(opset, "y = Relu(r)"))
    six_bits = onnx.TensorProto(
        name="w", data_type=27, dims=[4096], raw_data=bytes(range(256)) * 12
    )
    model.graph.initializer.append(six_bits)
    result, path = fix(model, "--target", "no-resize")
    assert result.rules.count("newer-version") == (1 if opset == 19 else 2)
    fixed = onnx.load(path)
    assert (fixed.ir_version, fixed.opset_import[0].version) == (14, opset)
    assert six_bits in fixed.graph.initializer
    assert "Resize" not in [node.op_type for node in fixed.graph.node]


@pytest.mark.parametrize(
    ("opset", "body", "obstacle"),
    [
        (29, "y = Relu(r)", None),
        (28, "y = Mod(r, r)", "Mod"),
        (29, "y = Log1p(r)", "Log1p"),
        (29, "y = Gemm(r, r)", "Gemm"),
        (
            28,
            'd = SpaceToDepth<blocksize = 2, mode = "CRD">(r) y = DepthToSpace<blocksize = 2>(d)',
            "SpaceToDepth",
        ),
        (28, "c = Cast<to = 27>(r) y = Cast<to = 1>(c)", "Cast"),
        (30, "y = Relu(r)", "Relu"),
    ],
)
def test_a_newer_opset_is_left_only_by_operators_that_we_know(fix, opset, body, obstacle):
    flags = ("--opset", 19, "--target", "no-resize")
    result, path = fix(newer(opset, body), *flags, status=1 if obstacle else 0)
    fixed = onnx.load(path)
    assert fixed.opset_import[0].version == (opset if obstacle else 19)
    assert not obstacle or f"{obstacle} cannot be converted" in result.stdout
    assert "Resize" not in [node.op_type for node in fixed.graph.node]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        done, found = sweep(Path(scratch), int(sys.argv[1]))
    print(*found, f"{len(done)} conversions, {len(found)} faults", sep="\n")
    sys.exit(bool(found))
