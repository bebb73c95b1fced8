"""`onnx-resize-fix model.onnx -o fixed.onnx` on real models: the result works where they did.

test_corpus.py compares the corpus at its listed shapes, and holds the damaged models to their
restored outputs. This file adds the zoo, onnx's node tests, and shapes that were never declared.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.property.batch import with_free_batch, with_twice_the_batch
from tests.property.scope import bodies_of
from tests.support import runtime, shared
from tests.support.shared import CORPUS, corpus
from tests.support.tool import SHARED, run_tool
from tests.support.worker import Refused, Worker

ZOO = SHARED / "zoo"
# The share of the largest output within which the zoo's README takes a backend for correct.
TOLERANCE = 1e-3
# These originals are known to work, so a fault in a test cannot pass for a model that does not.
WORK_WITH_ANOTHER_BATCH = {"unet_op13_static.onnx", "unet3d.dynamo.onnx"}
WORK_AT_ANOTHER_SIZE = {"yunet_n_320_320.onnx", "yunet_n_dynamic.onnx"}


def zoo():
    if not ZOO.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="../shared/zoo is absent"))]
    return [pytest.param(path, id=f"zoo/{path.name}") for path in sorted(ZOO.glob("*.onnx"))]


def is_node_test(entry):
    return entry["file"].startswith("onnx-node/")


def models_that_run():
    return corpus(lambda entry: entry["ort_1_26"] == "runs") + zoo()


def stored_beside(path, kind):
    with np.load(path.with_name(f"{path.name.split('.')[0]}.{kind}.npz")) as tensors:
        return dict(tensors)


@dataclass
class Job:
    original: Path
    fixed: Path
    inputs: dict

    @property
    def is_unchanged(self):
        return self.fixed.read_bytes() == self.original.read_bytes()


@pytest.fixture
def job(request, tmp_path):
    """The tool's run on a path in the zoo, or on an entry of the corpus's manifest."""
    entry = request.param
    if isinstance(entry, Path):
        original, inputs = entry, stored_beside(entry, "inputs")
    elif is_node_test(entry):
        original = CORPUS / entry["file"]
        inputs, _ = shared.stored_data(original)
    else:
        original = CORPUS / entry["file"]
        inputs = shared.inputs_for(entry, entry["input_shapes"][-1])
    result = run_tool(original, "-o", tmp_path / "fixed.onnx")
    assert result.status == 0, result.stdout + result.stderr
    return Job(original, tmp_path / "fixed.onnx", inputs)


def assert_same_bits(model, inputs, expected):
    for actual, wanted in zip(runtime.run(model, inputs, optimize=False), expected, strict=True):
        np.testing.assert_array_equal(actual, wanted, strict=True)


def is_close(actual, expected, largest=0):
    """OpenCV drops and adds axes of length 1."""
    actual, expected = np.squeeze(actual), np.squeeze(expected)
    tolerance = TOLERANCE * np.abs(expected).max(initial=largest)
    return actual.shape == expected.shape and np.allclose(actual, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("job", zoo() + corpus(is_node_test), indirect=True)
def test_result_gives_the_outputs_of_the_original(job):
    if job.is_unchanged:
        return
    expected = runtime.run(job.original, job.inputs, optimize=False)
    assert_same_bits(job.fixed, job.inputs, expected)
    # What users run has the optimizer on. Quantization alone moves a model away from PyTorch.
    optimized = runtime.run(job.fixed, job.inputs)
    assert [each.shape for each in optimized] == [each.shape for each in expected]
    if job.original.parent == ZOO and ".qnn_" not in job.original.name:
        from_pytorch = stored_beside(job.original, "outputs").values()
        assert all(is_close(*pair) for pair in zip(optimized, from_pytorch, strict=True))


def images_among(inputs):
    """The names of the inputs that have a batch, unlike a list of scales or of boxes."""
    return [name for name, data in inputs.items() if data.ndim >= 3]


@pytest.mark.parametrize("job", models_that_run(), indirect=True)
def test_result_takes_another_batch_where_the_original_does(job):
    if job.is_unchanged:
        return
    images = images_among(job.inputs)
    inputs = with_twice_the_batch(job.inputs, images)
    original = with_free_batch(onnx.load(job.original), images)
    expected = runtime.try_run(original, inputs, optimize=False)
    # A model whose sizes hold the batch may run, but it drops the added items.
    works = expected is not None and all(
        twice.size == 2 * once.size
        for twice, once in zip(expected, runtime.run(original, job.inputs, False), strict=True)
    )
    assert works or job.original.name not in WORK_WITH_ANOTHER_BATCH
    if works:
        assert_same_bits(with_free_batch(onnx.load(job.fixed), images), inputs, expected)


def at_another_size(inputs):
    """Each image length moves by 32, which keeps it a multiple of a network's strides."""
    generator = np.random.default_rng(0)

    def resized(data):
        image = [length + (32 if length < 96 else -32) for length in data.shape[2:]]
        return generator.random([*data.shape[:2], *image]).astype(data.dtype)

    return inputs | {name: resized(inputs[name]) for name in images_among(inputs)}


def without_shapes(path):
    """ONNX Runtime holds a model to its declared shapes, and OpenCV does not."""
    model = onnx.load(path)
    for body in bodies_of(model):
        body.ClearField("value_info")
    for value in [*model.graph.input, *model.graph.output]:
        value.type.tensor_type.ClearField("shape")
    return model


def has_each(outputs, expected, largest=0):
    """OpenCV returns the outputs in an order of its own."""
    return len(outputs) == len(expected) and all(
        any(is_close(actual, wanted, largest) for actual in outputs) for wanted in expected
    )


@pytest.fixture(scope="module")
def opencv_releases():
    with Worker("opencv-4", "opencv") as fourth, Worker("opencv-5", "opencv") as fifth:
        yield {"OpenCV 4": fourth, "OpenCV 5": fifth}


def correct_outputs_on(worker, model, inputs, expected):
    """None unless they are ONNX Runtime's. Scores near 0 are held to the largest output of all, as
    two backends compute a sigmoid differently there."""
    try:
        outputs = worker.run(model, inputs)
    except Refused:
        return None
    largest = max(np.abs(each).max(initial=0) for each in expected)
    return outputs if has_each(outputs, expected, largest) else None


@pytest.mark.parametrize("job", models_that_run(), indirect=True)
def test_result_takes_another_size_in_opencv_where_the_original_does(job, opencv_releases):
    if job.is_unchanged:
        return
    inputs = at_another_size(job.inputs)
    expected = runtime.try_run(without_shapes(job.original), inputs, optimize=False)
    working = {
        name: outputs
        for name, worker in opencv_releases.items()
        if expected and (outputs := correct_outputs_on(worker, job.original, inputs, expected))
    }
    assert working or job.original.name not in WORK_AT_ANOTHER_SIZE
    for name, before in working.items():
        after = opencv_releases[name].run(job.fixed, inputs)
        assert has_each(after, before), f"{name} gives other outputs than for the original"
