"""A broken model whose weights and sizes are stored outside it."""

import numpy as np
import onnx

SHAPE = (1, 2, 256, 256)
INPUTS = {"x": np.arange(2 * 128 * 128, dtype=np.float32).reshape(1, 2, 128, 128)}


def weights(bias):
    return np.random.default_rng(bias).random(SHAPE, np.float32)


def expected_output(bias):
    return INPUTS["x"].repeat(2, 2).repeat(2, 3) + weights(bias)


def save_external(path, bias=1, one_file=True):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 19]>
        g (float[1,2,128,128] x) => (float[1,2,256,256] y) {
          r = Resize(x, "", "", sizes)
          y = Add(r, bias)
        }""")
    tensors = {"bias": weights(bias), "sizes": np.int64([0, *SHAPE[1:]])}
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(value, name) for name, value in tensors.items()
    )
    path.parent.mkdir(exist_ok=True)
    (path.parent / "weights.bin").unlink(missing_ok=True)
    onnx.save(
        model,
        path,
        save_as_external_data=True,
        all_tensors_to_one_file=one_file,
        location="weights.bin",
        size_threshold=0,
    )
    return path
