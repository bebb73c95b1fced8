"""A profile as a target, and as untrusted input."""

import json
import os
import shutil
from itertools import combinations

import jsonschema
import numpy as np
import onnx
import pytest

from tests.conformance import profiles
from tests.support import runtime
from tests.support.text_models import operators_of
from tests.support.tool import VALID, run_tool

NODE = "version 13, NCHW, float32, asymmetric, floor, scales, enlarging, a factor of 2, one channel"
GATHER = "constant int64 indices, axis {} of 4, opsets from 13, float32, rank 4"
REPEATS = "a repetition of axis 2 of 4 after one of axis 3"
# Users have files like this one, so every later release must read it in the same way.
VERSION_1 = {
    "format": "onnx-resize-fix profile",
    "version": 1,
    "backend": "",
    "backend_version": "",
    "precision": "float32",
    "probes": 5,
    "interpretations": {"nearest, asymmetric, floor": ["half_pixel, round_prefer_ceil"]},
    "correct": [
        "opset: 13",
        f"Resize nearest: {NODE}",
        *(f"Gather: {GATHER.format(axis)}" for axis in (2, 3)),
    ],
    "misread": [f"Resize nearest: {NODE}, a fractional factor, another factor than 2 or 4"],
    "failures": [
        {"kinds": [f"Resize linear: {each}"], "outcome": "refused", "message": "no <b>\x1b[2J{}"}
        for each in ("scales", "sizes")
    ],
}


def resize(mode, scale, opset=13, channels=1):
    return f"""<ir_version: 8, opset_import: ["": {opset}]>
        g (float[1,{channels},4,4] x) => (float[1,{channels},?,?] y)
        <float[4] s = {{1,1,{scale},{scale}}}> {{
            y = Resize<mode="{mode}", coordinate_transformation_mode="asymmetric",
                       nearest_mode="floor">(x, , s) }}"""


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "board@2.json").write_text(json.dumps(VERSION_1))
    return tmp_path / "board@2.json"


def test_node_stays_where_the_misreading_makes_no_difference(fix, profile):
    jsonschema.validate(VERSION_1, profiles.SCHEMA)
    result, fixed = fix(resize("nearest", 2), "--target", profile)
    assert (result.rules, operators_of(fixed)) == ([], {"Resize"})


def test_misread_node_is_replaced_by_what_was_measured(fix, profile):
    model = onnx.parser.parse_model(resize("nearest", 2.5))
    result, fixed = fix(model, "--target", profile)
    assert (
        "board@2.json (from its profile) may sample as half_pixel, round_prefer_ceil"
        in result.stdout
    )
    assert operators_of(fixed) == {"Gather"}
    inputs = runtime.noise(model)
    np.testing.assert_array_equal(runtime.run(fixed, inputs), runtime.run(model, inputs))


@pytest.mark.parametrize(
    ("model", "said", "status"),
    [
        (
            resize("nearest", 2, channels=24),
            "was not shown to compute Resize in nearest mode with over 16",
            0,
        ),
        (resize("cubic", 2), "was not shown to compute Resize in cubic mode", 1),
        (resize("nearest", 2, opset=17), "models of opset 17 (add '--opset 13')", 1),
        (resize("linear", 2), "refuses Resize in linear mode: no <b>\\x1b[2J{}", 1),
    ],
)
def test_what_was_not_measured_is_replaced_or_reported(fix, profile, model, said, status):
    stored = json.loads(profile.read_text())
    stored["correct"] += [f"Gather: {GATHER.format(2)}, a size over 16, {REPEATS}"]
    profile.write_text(json.dumps(stored))
    assert said in fix(model, "--target", profile, status=status)[0].stdout


@pytest.mark.parametrize(("failures", "status"), [(4, 0), (12, 1)])
def test_one_pass_does_not_clear_a_feature_that_many_failures_share(profile, failures, status):
    """TPU-MLIR resizes the depth only after a Conv. Each failure here has another excuse."""
    stored = json.loads(profile.read_text())
    stored["correct"] += [f"Resize nearest: {NODE}, a batch, a Conv before it"]
    stored["correct"] += [f"Resize nearest: {NODE}, excuse {n}" for n in range(failures)]
    stored["failures"] += [
        {"kinds": [f"Resize nearest: a batch, excuse {n}"], "outcome": "wrong", "message": ""}
        for n in range(failures)
    ]
    profile.write_text(json.dumps(stored))
    model = onnx.parser.parse_model(resize("nearest", 2).replace("float[1,", "float[2,"))
    onnx.save(model, path := profile.with_name("model.onnx"))
    result = run_tool("--check", path, "--target", profile)
    said = "is wrong for Resize in nearest mode with a batch" in result.stdout
    assert (result.status, said) == (status, status == 1), result.stdout


def test_dynamic_probe_does_not_vouch_for_a_static_node(fix, profile):
    dynamic = f"Resize nearest: {NODE}, a dynamic image"
    profile.write_text(json.dumps(VERSION_1 | {"correct": ["opset: 13", dynamic], "misread": []}))
    result, _ = fix(resize("nearest", 2), "--target", profile, status=1)
    assert "was not shown to compute Resize in nearest mode with a static shape" in result.stdout


def test_nhwc_probe_does_not_vouch_for_a_pair_of_features_in_nchw(fix, profile):
    apart = [NODE.replace(", enlarging", ""), NODE.replace(", asymmetric", "")]
    for together, status in [(NODE.replace("NCHW", "NHWC"), 1), (NODE, 0)]:
        correct = ["opset: 13", *(f"Resize nearest: {each}" for each in [*apart, together])]
        profile.write_text(json.dumps(VERSION_1 | {"correct": correct, "misread": []}))
        fix(resize("nearest", 2), "--target", profile, status=status)


@pytest.mark.parametrize("name", profiles.SHIPPED)
def test_no_replacement_has_more_groups_than_any_probe(fix, name):
    model = resize("linear", 2, channels=256)
    flags = ["--target", f"{name},no-resize", "--select", "conv-transpose"]
    assert "ConvTranspose" not in operators_of(fix(model, *flags, status=None)[1])
    flags[1] = "no-resize"
    assert "ConvTranspose" in operators_of(fix(model, *flags)[1])


def test_replacement_that_a_compiler_would_fuse_needs_its_own_measurement(fix, profile):
    """TPU-MLIR aborts on two Gathers that repeat each input, and takes any other two."""
    stored = json.loads(profile.read_text())
    stored["correct"] += [f"Gather: {GATHER.format(2)}, a size over 16"]
    profile.write_text(json.dumps(stored))
    result, _ = fix(resize("nearest", 3, channels=24), "--target", profile, status=1)
    assert "no replacement" in result.stdout
    stored["correct"] += [f"Gather: {GATHER.format(2)}, {REPEATS}"]
    profile.write_text(json.dumps(stored))
    _, fixed = fix(resize("nearest", 3, channels=24), "--target", profile)
    assert operators_of(fixed) == {"Gather"}


def test_replacement_of_a_node_that_only_copies_is_judged_like_any_other(fix, profile):
    """The profile has a model that only copies, and neither Pad nor Slice."""
    stored = json.loads(profile.read_text())
    stored["correct"] += ["a model that only copies its input"]
    profile.write_text(json.dumps(stored))
    model = resize("nearest", 1.1).replace("asymmetric", "align_corners")
    result, fixed = fix(model, "--target", profile, status=None)
    assert "was not shown to compute" in result.stdout
    assert operators_of(fixed) <= ({"Identity", "Gather"} if result.status == 0 else {"Resize"})


def upsampled_then(last):
    return f"""<ir_version: 8, opset_import: ["": 13]>
        g (float[1,2,h,w] x, float[1,2,H,W] skip) => (float[1,?,?,?] y)
        <float[4] s = {{1,1,2,2}}> {{
            up = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(x, , s)
            active = Relu(up)
            y = {last} }}"""


@pytest.mark.parametrize(
    ("last", "joins", "status"),
    [
        ("Add(active, skip)", False, 1),
        ("Concat<axis=1>(skip, active)", False, 1),
        ("Add(active, up)", False, 0),
        ("Add(active, skip)", True, 0),
    ],
)
def test_dynamic_replacement_meets_another_branch_only_if_that_was_measured(
    fix, tmp_path, last, joins, status
):
    """TVM cannot tell that the replacement's output has the size of the other branch."""
    step = "groups, opsets from 13, float32, rank 4, a dynamic shape"
    correct = ["opset: 13", f"ConvTranspose: {step}"]
    correct += ["a join of branches: a dynamic size that a replacement derives anew"] * joins
    (tmp_path / "p.json").write_text(changed(correct=correct, misread=[]))
    _, fixed = fix(upsampled_then(last), "--target", tmp_path / "p.json", status=status)
    assert ("Resize" in operators_of(fixed)) == (status == 1)


def test_model_that_would_do_nothing_is_not_written_unless_that_was_measured(fix, profile):
    assert operators_of(fix(resize("nearest", 1), "--target", profile, status=1)[1]) == {"Resize"}
    stored = json.loads(profile.read_text())
    stored["correct"] += ["a model that only copies its input: "]
    profile.write_text(json.dumps(stored))
    assert operators_of(fix(resize("nearest", 1), "--target", profile)[1]) == {"Identity"}


def test_node_that_only_copies_stays_once_copying_was_measured(fix, profile):
    stored = json.loads(profile.read_text())
    stored["correct"] += [
        "a model that only copies its input: ",
        "Resize nearest: an output equal to its input",
        f"Resize nearest: {NODE}, distinct outputs at the end of a row",
    ]
    profile.write_text(json.dumps(stored))
    result, fixed = fix(resize("nearest", 1), "--target", profile)
    assert (result.rules, operators_of(fixed)) == ([], {"Resize"})


def test_kernel_for_whole_factors_is_judged_apart(tmp_path):
    """TPU-MLIR has one for a single whole factor, another for several, and a third for the rest."""
    node = NODE.replace("asymmetric, floor", "half_pixel, ceil")
    interpretations = {
        "nearest, half_pixel, ceil": ["half_pixel, ceil"],
        "nearest, half_pixel, ceil, whole factors": ["asymmetric, floor"],
    }
    model = resize("nearest", 2).replace("asymmetric", "half_pixel").replace("floor", "ceil")
    onnx.save(onnx.parser.parse_model(model), tmp_path / "m.onnx")

    def status():
        correct = ["opset: 13", f"Resize nearest: {node}"]
        (tmp_path / "p.json").write_text(changed(interpretations=interpretations, correct=correct))
        return run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "p.json").status

    assert status() == 1
    interpretations["nearest, half_pixel, ceil, one whole factor"] = ["half_pixel, ceil"]
    assert status() == 0


@pytest.mark.parametrize(("linear_in_nhwc", "status"), [("half_pixel", 0), ("asymmetric", 1)])
def test_sampling_in_nchw_holds_for_nhwc_only_if_no_probe_tells_them_apart(
    tmp_path, linear_in_nhwc, status
):
    interpretations = {
        "nearest, asymmetric, floor": ["asymmetric, floor"],
        "linear, half_pixel": ["half_pixel"],
        "linear, half_pixel, NHWC": [linear_in_nhwc],
    }
    correct = ["opset: 13", f"Resize nearest: {NODE.replace('NCHW', 'NHWC')}"]
    (tmp_path / "p.json").write_text(changed(interpretations=interpretations, correct=correct))
    model = """<ir_version: 8, opset_import: ["": 13]> g (float[1,4,4,1] x) => (float[1,8,8,1] y)
        <float[4] s = {1,2,2,1}> {
            y = Resize<mode="nearest", coordinate_transformation_mode="asymmetric",
                       nearest_mode="floor">(x, , s) }"""
    onnx.save(onnx.parser.parse_model(model), tmp_path / "m.onnx")
    result = run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "p.json")
    assert (result.status, "may sample as" in result.stdout) == (status, status == 1), result.stdout


@pytest.mark.parametrize(("last", "status"), [("rank 3", 0), ("rank 5", 1)])
def test_surprises_at_one_unusual_rank_spare_images(tmp_path, last, status):
    """Each failure has only pairs of features that passed."""
    layouts = ["rank 3", "rank 3", last]
    failures, correct = [], ["opset: 13", f"Resize nearest: {NODE}"]
    for number, layout in enumerate(layouts):
        features = [layout, f"a{number}", f"b{number}"]
        correct += [f"Resize nearest: {', '.join(pair)}" for pair in combinations(features, 2)]
        kinds = [f"Resize nearest: {', '.join(features)}"]
        failures.append({"kinds": kinds, "outcome": "wrong", "message": ""})
    (tmp_path / "p.json").write_text(changed(correct=correct, failures=failures))
    onnx.save(onnx.parser.parse_model(resize("nearest", 2)), tmp_path / "m.onnx")
    result = run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "p.json")
    assert (result.status, "like others that passed" in result.stdout) == (status, status == 1)


def test_explain_takes_the_profile_of_an_options_file(tmp_path):
    failure = {"kinds": ["Gather: rank 5"], "outcome": "refused", "message": "lane table too wide"}
    (tmp_path / "board.json").write_text(json.dumps(VERSION_1 | {"failures": [failure]}))
    (tmp_path / "options.toml").write_text('target = ["board.json"]')
    result = run_tool("--explain", "lane table too wide", "--config", tmp_path / "options.toml")
    assert "board.json has this error for Gather" in result.stdout


def test_name_of_its_file_stays_text(profile):
    named = shutil.copy(profile, profile.with_name("<i>.json"))
    for models in ([VALID], [VALID.parent]):
        page = run_tool("--survey", *models, "--target", named, "--format=html").stdout
        assert ("<i>" in page, "&#60;i&#62;.json" in page) == (False, True)


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "html"])
def test_its_text_stays_text(tmp_path, profile, form):
    onnx.save(onnx.parser.parse_model(resize("linear", 2)), tmp_path / "m.onnx")
    result = run_tool("--check", tmp_path / "m.onnx", "--target", profile, "--format", form)
    assert (result.status, "\x1b" in result.stdout, "[2J{}" in result.stdout) == (1, False, True)
    assert form != "html" or "no <b>" not in result.stdout


def test_result_does_not_depend_on_where_the_profile_is(tmp_path, profile):
    onnx.save(onnx.parser.parse_model(resize("nearest", 2.5)), tmp_path / "m.onnx")
    (tmp_path / "project/backends").mkdir(parents=True)
    shutil.copy(profile, tmp_path / "project/backends")
    options = tmp_path / "project/options.toml"
    options.write_text(f'target = ["backends/{profile.name}", "opencv"]')
    run_tool(tmp_path / "m.onnx", "-o", tmp_path / "a.onnx", "--target", f"{profile},opencv")
    assert run_tool(tmp_path / "m.onnx", "-o", tmp_path / "b.onnx", "--config", options).status == 0
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
    for flags in (["--config", options], ["--target", f"mnn,{profile}"]):
        report = run_tool("--survey", tmp_path / "m.onnx", "--format=json", *flags).json
        row = report["models"][0]["survey"][-1]
        assert (row["target"], row["verdict"]) == (profile.name, "fixable")


def test_no_output_overwrites_it(profile):
    result = run_tool(VALID, "-o", profile, "--target", profile)
    assert (result.status, json.loads(profile.read_text())) == (2, VERSION_1)


def changed(**fields):
    return json.dumps(VERSION_1 | fields)


@pytest.mark.parametrize("names", [[], ["half-pixel"]])
def test_interpretation_that_cannot_be_read_vouches_for_nothing(tmp_path, names):
    onnx.save(onnx.parser.parse_model(resize("nearest", 2.5)), tmp_path / "m.onnx")
    (tmp_path / "p.json").write_text(changed(interpretations={"nearest, asymmetric, floor": names}))
    result = run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "p.json")
    assert (result.status, "may sample as" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "it is damaged"),
        (json.dumps(VERSION_1)[:300], "it is damaged"),
        ("[" * 1_000_000, "it is damaged"),
        ("[" * 500_000 + "]" * 500_000, "not written by --write-profile"),
        ('{"name": "a package"}', "not written by --write-profile"),
        (" " * 3_000_000, "a profile has at most 2097152"),
        (changed(version=2), "it has version 2, and this release reads version 1"),
        (changed(version="1"), "its version is no whole number"),
        (changed(precision="int4"), "its precision is none of"),
        (changed(correct="Gather"), "where a list belongs"),
        (changed(correct=[["Gather"]]), "where a text"),
        (changed(correct=["x" * 2000]), "where a text"),
        (changed(correct=["x"] * 20_000), "more than 10000 entries"),
        (changed(correct=[f"Gather: {number}" for number in range(300)]), "more features"),
        (changed(failures=[{"kinds": []}]), "it is damaged"),
        (changed(failures=VERSION_1["failures"] * 400), "at most 600"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_file_gets_a_clear_error(tmp_path, text, said):
    (tmp_path / "bad.json").write_text(text)
    result = run_tool(VALID, "-o", tmp_path / "out.onnx", "--target", tmp_path / "bad.json")
    assert (result.status, (tmp_path / "out.onnx").exists()) == (2, False)
    assert f"the profile {tmp_path}/bad.json: " in result.stderr
    assert said in result.stderr


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: None])
def test_what_is_no_file_gets_a_clear_error(tmp_path, make):
    make(tmp_path / "bad.json")
    result = run_tool("--check", VALID, "--target", tmp_path / "bad.json", patience=20)
    assert (result.status, "bad.json: " in result.stderr) == (2, True)
