"""The failing cases and real models that lie beside the checkout, where they do."""

import json

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.slow import is_slow
from tests.support.tool import SHARED

CASES = SHARED / "cases"
MORE_CASES = SHARED / "more-cases"
CORPUS = SHARED / "corpus"
ZOO = SHARED / "zoo"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is absent")


# Backends whose environment has another name.
ENVIRONMENTS = {
    "ort-1.32": "webgpu",
    "qonnx": "qonnx-1.0",
    "qnn-htp": "qnn",
    "openvino-bf16": "openvino",
}


def needs_slow_backend(entry):
    backend = entry.get("run_on") or ""
    return is_slow(ENVIRONMENTS.get(backend, backend))


def parameters(index, key, wanted=lambda entry: True):
    if not index.exists():
        return [
            pytest.param(
                None, marks=pytest.mark.skip(reason=f"../shared/{index.parent.name} is absent")
            )
        ]
    return [
        pytest.param(entry, id=entry[key], marks=[pytest.mark.slow] * needs_slow_backend(entry))
        for entry in json.loads(index.read_text())
        if wanted(entry)
    ]


def cases(wanted):
    return parameters(CASES / "cases.json", "case", wanted)


def more_cases(*folders):
    return parameters(
        MORE_CASES / "cases.json", "case", lambda case: case["case"].split("/")[0] in folders
    )


def corpus(wanted):
    return parameters(CORPUS / "manifest.json", "file", wanted)


def data_sets(model_path):
    return sorted(path.name for path in model_path.parent.glob("test_data_set_*"))


def stored_data(model_path, data_set="test_data_set_0"):
    """The inputs, by name, and the outputs."""

    def tensors(kind):
        paths = sorted((model_path.parent / data_set).glob(f"{kind}_*.pb"))
        return [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]

    names = [value.name for value in onnx.load(model_path).graph.input]
    return dict(zip(names, tensors("input"), strict=False)), tensors("output")


def inputs_for(entry, shapes):
    inputs = runtime.noise(onnx.load(CORPUS / entry["file"]), shapes)
    for name, values in entry.get("input_values", {}).items():
        inputs[name] = np.asarray(values, inputs[name].dtype)
    return inputs
