"""--write-profile: what it finds out, and how it survives a bad day."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import time

import jsonschema
import onnx
import pytest

from tests.conformance import profiles
from tests.conformance.runners import Runner, spoiled
from tests.support import nodes, oracle
from tests.support.oracle import Node
from tests.support.tool import BINARY, ROOT, VALID, python_of, run_tool

(TEN_LINES,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/profiles.md").read_text(), re.S)
SAVE = '        np.save(folder / "output_0.npy", session.run(None, inputs)[0])'


def write(runner, path, **variables):
    return run_tool(*runner.flags, "--write-profile", path, variables=os.environ | variables)


def runner_of(folder, script):
    (folder / "run.py").write_text(script)
    return Runner([python_of("test"), folder / "run.py"])


def test_profile_alone_fixes_nodes_for_a_backend_that_nobody_has_seen(tmp_path):
    runner = spoiled("asymmetric", "no-sizes", "no-axes", "no=Gather")
    profile, log = tmp_path / "board.json", tmp_path / "log"
    result = write(runner, profile, RUNNER_LOG=str(log))
    assert result.status == 0, result.stderr
    calls = [json.loads(line) for line in log.read_text().splitlines()]
    assert f"in {len(calls)} calls" in result.stdout
    assert (len(calls) <= 14, sum(map(len, calls)) <= 600) == (True, True)
    for said in ("samples half_pixel as asymmetric", "with sizes", "Gather is not implemented"):
        assert said in result.stdout
    assert sorted(each.name for each in tmp_path.iterdir()) == ["board.json", "log"]
    jsonschema.validate(json.loads(profile.read_text()), profiles.SCHEMA)

    cases = [*profiles.static_cases(23, 60), *profiles.resampler_cases(23, 10)]
    counts, failures = profiles.sweep(runner, profile, cases, tmp_path)
    assert failures == []
    assert counts["correct after"] >= 0.95 * len(cases)
    assert counts["left alone"] >= counts["correct before"] / 2 > 0

    explained = run_tool("--explain", "Error: sizes are not implemented", "--target", profile)
    assert f"--target {profile}" in explained.stdout


@pytest.mark.parametrize(("axis", "channels"), [(2, 4), (3, 1)])
def test_fault_on_a_long_axis_or_after_a_conv_is_found_and_nothing_private_is_stored(
    tmp_path, axis, channels
):
    script = TEN_LINES.replace(
        "        session =",
        """\
        import onnx, socket
        operators = [each.op_type for each in onnx.load(folder / "model.onnx").graph.node]
        if "Resize" in operators and max(inputs["input_0"].shape[AXIS:][:1], default=0) > 64:
            raise RuntimeError(f"too wide for {socket.gethostname()} at 10.1.2.3, see {__file__}")
        if operators[:2] == ["Conv", "Resize"]:
            raise RuntimeError("lab-board.example.com cannot fuse <b>these</b>")
        session =""",
    ).replace("AXIS", str(axis))
    result = write(runner_of(tmp_path, script), tmp_path / "board.json")
    assert result.status == 0, result.stderr
    text = (tmp_path / "board.json").read_text()
    assert "too wide for" in text
    for private in ("/", "10.1.2.3", "example.com", "run.py", f" {socket.gethostname()} "):
        assert private not in text

    def check(size, first):
        height, width = (size, 8) if axis == 2 else (8, size)
        weights = ",".join("2" * channels)
        model = f"""<ir_version: 8, opset_import: ["": 13]>
            g (float[1,{channels},{height},{width}] x) => (float[1,?,{2 * height},{2 * width}] y)
            <float[4] s = {{1,1,2,2}}, float[1,{channels},1,1] w = {{{weights}}}> {{
                t = {first}
                y = Resize<mode="linear", coordinate_transformation_mode="half_pixel">(t, , s) }}"""
        (tmp_path / "m.onnx").write_bytes(onnx.parser.parse_model(model).SerializeToString())
        return run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "board.json").status

    assert [check(8, "Relu(x)"), check(200, "Relu(x)"), check(8, "Conv(x, w)")] == [0, 1, 1]


def test_limits_on_batch_channels_and_factor_are_found(tmp_path):
    script = TEN_LINES.replace(
        SAVE,
        """\
        data, output = inputs["input_0"], session.run(None, inputs)[0]
        model = (folder / "model.onnx").read_bytes()
        if b"Resize" in model or b"Upsample" in model:
            assert b"cubic" not in model or len(data) == 1, "batch"
            assert b"linear" not in model or data.shape[1] <= 64, "channels"
            assert max(np.divide(output.shape, data.shape)) <= 8, "factor"
        np.save(folder / "output_0.npy", output)""",
    )
    assert write(runner_of(tmp_path, script), tmp_path / "board.json").status == 0

    def check(mode, shape, factor):
        model = f"""<ir_version: 8, opset_import: ["": 13]>
            g (float[{shape},8,8] x) => (float[?,?,?,?] y)
            <float[4] s = {{1,1,{factor},{factor}}}> {{
                y = Resize<mode="{mode}", coordinate_transformation_mode="half_pixel">(x, , s) }}"""
        (tmp_path / "m.onnx").write_bytes(onnx.parser.parse_model(model).SerializeToString())
        return run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "board.json").status

    refused = [
        ("cubic", "2,3", 2),
        ("cubic", "n,3", 2),
        ("linear", "1,128", 2),
        ("linear", "1,3", 16),
    ]
    assert [check(*each) for each in refused] == [1, 1, 1, 1]
    assert check("linear", "1,3", 2) == 0


LIMITED = """\
        import onnx
        data, output = inputs["input_0"], session.run(None, inputs)[0]
        graph = onnx.load(folder / "model.onnx").graph
        for node in graph.node:
            told = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
            assert max(told.get("strides", [1])) <= 4, "stride"
            assert node.op_type != "Gather" or max(output.shape) <= 128, "indices"
            if node.op_type == "Resize":
                assert told.get("mode") != b"linear" or data.shape[2:] != (1, 1), "one pixel"
                assert told.get("mode") != b"cubic" or data.shape[1] % 16, "aligned channels"
        np.save(folder / "output_0.npy", output)"""


def test_nothing_is_kept_or_written_beyond_a_limit_that_real_networks_reach(tmp_path):
    runner = runner_of(tmp_path, TEN_LINES.replace(SAVE, LIMITED))
    assert write(runner, tmp_path / "board.json").status == 0
    linear = {"mode": "linear", "coordinate_transformation_mode": "half_pixel"}
    # With no-resize, each must be replaced, whatever the profile says of it.
    for target, node in [
        ("", Node([1, 8, 1, 1], sizes=[1, 8, 4, 4], attributes=linear)),
        ("", Node([1, 32, 5, 6], scales=[1, 1, 2, 2], attributes={"mode": "cubic"})),
        (",no-resize", Node([1, 3, 17, 17], scales=[1, 1, 8, 8], attributes=linear)),
        (",no-resize", Node([1, 3, 33, 33], sizes=[1, 3, 129, 129], attributes=linear)),
    ]:
        data = nodes.data_for(node)
        onnx.save(nodes.model_of(node), tmp_path / "m.onnx")
        words = ["-o", tmp_path / "fixed.onnx", "--target", f"{tmp_path}/board.json{target}"]
        assert run_tool(tmp_path / "m.onnx", *words).status == 0, node
        (output,) = runner.run(tmp_path / "fixed.onnx", [{"x": data}], tmp_path)
        assert nodes.agrees(output, oracle.resize(node, data), 1e-4), node


SPECIAL_KERNELS = """\
        import onnx
        data, output = inputs["input_0"], session.run(None, inputs)[0]
        graph = onnx.load(folder / "model.onnx").graph
        stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
        scales = [each.input[1] for each in graph.node if each.op_type == "QuantizeLinear"]
        for node in graph.node:
            if node.op_type in ("Resize", "Upsample"):
                mode = b"".join(each.s for each in node.attribute if each.name == "mode")
                factors = set(np.divide(output.shape, data.shape)[2:])
                assert mode == b"linear" or factors in ({1}, {2}, {4}), "no general kernel"
                assert min(factors) >= 0.5, "shrinks too much"
                assert len({stored[each].item() for each in scales}) < 2, "cannot requantize"
        np.save(folder / "output_0.npy", output)"""


def test_kernels_for_common_cases_vouch_for_no_others(tmp_path):
    runner = runner_of(tmp_path, TEN_LINES.replace(SAVE, SPECIAL_KERNELS))
    assert write(runner, tmp_path / "board.json").status == 0

    def check(mode, factor, scale_after=None):
        resize = f"""Resize<mode="{mode}", coordinate_transformation_mode="asymmetric",
                            nearest_mode="floor">"""
        body = f"y = {resize}(x, , s)"
        if scale_after:
            body = f"""q = QuantizeLinear(x, a, z)  d = DequantizeLinear(q, a, z)
                r = {resize}(d, , s)  t = QuantizeLinear(r, b, z)  y = DequantizeLinear(t, b, z)"""
        model = f"""<ir_version: 8, opset_import: ["": 13]>
            g (float[1,3,8,8] x) => (float[?,?,?,?] y)
            <float[4] s = {{1,1,{factor},{factor}}}, float a = {{0.04}},
             float b = {{{scale_after or 1}}}, uint8 z = {{128}}> {{ {body} }}"""
        onnx.save(onnx.parser.parse_model(model), tmp_path / "m.onnx")
        return run_tool("--check", tmp_path / "m.onnx", "--target", tmp_path / "board.json").status

    refused = [("nearest", 3), ("nearest", 8), ("linear", 0.25), ("linear", 2, 0.03)]
    assert [check(*each) for each in refused] == [1, 1, 1, 1]
    taken = [("nearest", 2), ("linear", 3), ("linear", 0.5), ("linear", 2, 0.04)]
    assert [check(*each) for each in taken] == [0, 0, 0, 0]


def test_run_goes_on_after_a_lost_device_and_after_ctrl_c(tmp_path):
    # Each call takes one from the number in the file. At 0 the device is gone, and at -1 it hangs.
    script = f"""
import sys, time
from pathlib import Path
left = Path({str(tmp_path / "left")!r})
count = int(left.read_text())
left.write_text(str(count - 1 if count > 0 else count))
if count < 0:
    left.with_name("hangs").touch()
    time.sleep(100)
if count == 0:
    for folder in sys.argv[1:]:
        Path(folder, "error.txt").write_text("no device")
    sys.exit()
if count == 1001:
    left.write_text("-1")
{TEN_LINES}"""
    runner, profile = runner_of(tmp_path, script), tmp_path / "board.json"
    (tmp_path / "left").write_text("4")
    lost = write(runner, profile)
    assert (lost.status, profile.exists()) == (2, False)
    (kept,) = re.findall(r"no longer runs .* no device\. The (\d+) answers so far", lost.stderr)

    (tmp_path / "left").write_text("1002")
    command = [BINARY, *runner.flags, "--write-profile", profile]
    with subprocess.Popen(
        command,
        stderr=subprocess.DEVNULL,
        # A shell's background job ignores the signal, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "hangs").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, profile.exists()) == (-signal.SIGINT, False)

    (tmp_path / "left").write_text("1000")
    resumed = write(runner, profile)
    assert (resumed.status, f"going on from the {kept} answers" in resumed.stderr) == (0, True)
    assert "no device" not in profile.read_text()
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--write-profile p.json", "add either --runner or --verify-on"),
        ("--write-profile p.json --runner true --verify-on tract", "add either"),
        (f"--write-profile p.json --runner true {VALID}", "takes no model"),
        ("--write-profile p.json --runner true --check", "excludes"),
        ("--write-profile p.json --runner true --target mnn", "takes no --target"),
        ("--write-profile p.txt --runner true", "must end in .json"),
        ("--write-profile package.json --runner true", "which is not a profile"),
        ("--write-profile p.json --runner false", "fails on a model with one Relu"),
    ],
)
def test_mistakes_write_nothing(tmp_path, words, said):
    (tmp_path / "package.json").write_text("{}")
    command = [BINARY, *shlex.split(words)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("package.json", "{}")
    ]
