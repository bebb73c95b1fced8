"""Nodes at real sizes and between neighbours, on real backends with their default settings."""

import random

import pytest

from tests.conformance import context
from tests.conformance.backends import backend_named
from tests.support.neighbours import COMMON, Builder, Case
from tests.support.network import Network
from tests.support.oracle import Node
from tests.support.slow import slow
from tests.support.worker import Worker

NEAREST, LINEAR, _, _, ASYMMETRIC, CUBIC = COMMON
CEIL = {"nearest_mode": "ceil"}


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("ort-cpu-1.26", 20),
        ("no-resize", 20),
        ("openvino-2026.4", 20),
        ("opencv-4.13", 20),
        ("opencv-5.0", 20),
        ("tract-0.23", 20),
        ("mnn-3.6", 20),
        slow("ncnn-20261020", 10),
        slow("qnn-htp-float", 10),
        slow("qnn-htp-uint8", 10),
        slow("litert-2.6", 5),
    ],
)
def test_sample_in_context(name, count):
    trial = context.run_in_context(backend_named(name), count, seed=100)
    assert trial.failures == []
    assert trial.counts["right"] > count / 2


def chain(shape, steps, name, dynamic=()):
    """`steps` are the names of neighbours, and pairs of a Resize's attributes and output shape."""
    network = Network(13, 0, backend_named(name).quantized_type)
    builder = Builder(random.Random(0), network, bool(dynamic))
    tensor = network.input(shape, dynamic)
    for step in steps:
        now = network.shape(tensor)
        if step == "Conv":
            tensor = builder.convolve(tensor, 8, kernel=3)
        elif step in ("rows", "columns"):
            axis = 2 + (step == "columns")
            tensor = builder.crop(tensor, axis, now[axis] - 3)
        else:
            attributes, sizes = step
            tensor = network.resize(tensor, Node(now, 13, sizes=sizes, attributes=attributes))
    network.outputs.append(tensor)
    return Case(str(steps), network)


SHRUNK = (ASYMMETRIC, [1, 8, 65, 65])
CROPPED = (LINEAR, [1, 8, 9, 11])


@pytest.mark.parametrize(
    ("name", "shape", "steps"),
    [
        ("qnn-htp-float", [1, 3, 2, 33], [(ASYMMETRIC, [1, 3, 4, 66])]),
        ("qnn-htp-float", [1, 3, 2, 9], [(ASYMMETRIC, [1, 3, 8, 36])]),
        ("qnn-htp-uint16", [1, 3, 2, 7], [(ASYMMETRIC, [1, 3, 16, 56])]),
        ("qnn-htp-uint16", [1, 3, 4, 129], [(ASYMMETRIC, [1, 3, 8, 258])]),
        ("qnn-htp-uint8", [1, 3, 4, 129], [(NEAREST | CEIL, [1, 3, 5, 400])]),
        ("qnn-htp-uint8", [1, 3, 513], [(ASYMMETRIC | {"mode": "cubic"}, [1, 3, 359])]),
        ("qnn-htp-uint8", [2, 16, 513], [(NEAREST | CEIL, [2, 16, 681])]),
        ("qnn-htp-float", [1, 8, 17], ["Conv", (NEAREST, [1, 8, 34])]),
        ("opencv-5.0", [1, 3, 20], ["Conv", (NEAREST, [1, 8, 40]), "Conv"]),
        ("opencv-4.13", [1, 1, 2, 1920], [(NEAREST, [1, 1, 2, 1082])]),
        ("ort-cpu-1.30", [1, 12, 40, 4], [(CUBIC, [1, 18, 20, 4]), "rows"]),
        ("mnn-3.6", [1, 5, 3, 5, 7], [({"mode": "nearest"}, [1, 5, 7, 11, 11])]),
        ("openvino-2026.4", [2, 1, 7], [(CUBIC, [4, 1, 4])]),
        ("ncnn-20261020", [1, 3, 129, 129], ["Conv", SHRUNK]),
        ("ncnn-20261020", [1, 3, 9, 7], ["Conv", (ASYMMETRIC | {"mode": "cubic"}, [1, 8, 1, 12])]),
        slow("xnnpack-1.21", [1, 3, 9, 20], ["Conv", (CUBIC, [1, 8, 7, 33]), "rows"]),
        slow("litert-2.6", [1, 8, 6, 7], [(LINEAR, [1, 8, 12, 14]), "rows", "columns", CROPPED]),
        slow("litert-2.6", [1, 3, 12, 14], ["Conv", "rows", CROPPED]),
        slow("litert-2.6", [1, 8, 12, 14], ["columns", CROPPED]),
    ],
)
def test_fault_that_needs_a_size_or_a_neighbour(name, shape, steps):
    backend = backend_named(name)
    with Worker(backend.environment, backend.worker) as worker:
        trial = context.Trial(backend, worker)
        for trial.target in dict.fromkeys([backend.target, backend.bare_target]):
            assert trial.outcome_of(chain(shape, steps, name))[0] == "right", trial.failures


def test_negative_axes_with_a_policy_are_a_fault_for_onnx_runtime():
    attributes = LINEAR | {"axes": [-1, 2], "keep_aspect_ratio_policy": "not_smaller"}
    network = Network(19, 0)
    node = Node([1, 2, 9, 7], 19, sizes=[14, 25], attributes=attributes)
    network.outputs.append(network.resize(network.input(node.shape), node))
    backend = backend_named("ort-cpu-1.31")
    with Worker(backend.environment, backend.worker) as worker:
        trial = context.Trial(backend, worker)
        outcome, before = trial.outcome_of(Case(str(node), network))
    assert (outcome, before is not None) == ("right", True), trial.failures


def outcome_on(name, network):
    backend = backend_named(name)
    with Worker(backend.environment, backend.worker) as worker:
        trial = context.Trial(backend, worker)
        return trial.outcome_of(Case(name, network))[0], trial.failures


def test_slice_of_a_dynamic_axis_does_not_hide_that_it_is_resized():
    network = Network(13, 0)
    cropped = Builder(random.Random(0), network, True).crop(
        network.input([2, 13, 17, 8], (1, 2)), 1, 10
    )
    node = Node([2, 10, 17, 8], 13, sizes=[2, 9, 34, 8], attributes=CUBIC)
    network.outputs.append(network.resize(cropped, node))
    assert outcome_on("ort-cpu-1.30", network) == ("right", [])


@pytest.mark.slow
@pytest.mark.parametrize("dynamic", [(), (1, 2)])
@pytest.mark.parametrize("attributes", [NEAREST, NEAREST | CEIL, LINEAR, CUBIC])
def test_rows_of_nhwc_images_that_are_joined_are_reported_for_litert(attributes, dynamic):
    network = Network(13, 0)
    node = Node([1, 20, 4, 3], 13, sizes=[1, 13, 5, 3], attributes=attributes)
    resized = network.resize(network.input(node.shape, dynamic), node)
    network.outputs.append(network.add("Concat", resized, resized, axis=1))
    assert outcome_on("litert-2.6", network) == ("reported", [])


def test_dynamic_reshape_before_a_conv_is_not_written_for_opencv_4():
    name = "opencv-4.13"
    case = chain([1, 3, 20], [(LINEAR, [1, 3, 33]), "Conv"], name, dynamic=(2,))
    backend = backend_named(name)
    with Worker(backend.environment, backend.worker) as worker:
        trial = context.Trial(backend, worker)
        assert trial.outcome_of(case)[0] == "right", trial.failures


@pytest.mark.parametrize("target", ["openvino", "ncnn"])
def test_second_run_leaves_a_cubic_between_transposes(target, fix, tmp_path):
    """With no target, the tool would take that for a fault of ONNX Runtime's optimizer."""
    network = Network(13, 0)
    node = Node([1, 8, 8, 3], 13, [1, 0.5, 0.5, 1], attributes=CUBIC)
    network.outputs.append(network.resize(network.input(node.shape), node))
    _, fixed = fix(network.whole()[0], "--target", target)
    once = fixed.read_bytes()
    assert b"Transpose" in once
    assert fix(fixed.rename(tmp_path / "once.onnx"))[1].read_bytes() == once
