"""Converts random calls of TensorFlow's three resize operators with tf2onnx."""

import tensorflow as tf
import tf2onnx

from tests.frameworks.exports import write_exports


def draw(generator):
    lengths = [generator.randint(3, 48) for _ in range(2)]
    size = [
        generator.choice([1, 2 * length, 2 * length - 1, *generator.sample(range(2, 70), 5)])
        for length in lengths
    ]
    centres = generator.choice(["", "align_corners", "half_pixel_centers"])
    shapes = [[1, *lengths, 2]]
    if generator.random() < 0.35:
        shapes.append([1, *(length + generator.randint(1, 9) for length in lengths), 2])
    operators = ["ResizeNearestNeighbor"] * 2 + ["ResizeBilinear", "ResizeBicubic"]
    return {
        "operator": generator.choice(operators),
        "opset": generator.choice([9, 10, 11, 13, 17]),
        "options": {"size": size} | ({centres: True} if centres else {}),
        "shapes": shapes,
    }


def export(call, path):
    operator = getattr(tf.raw_ops, call["operator"])
    function = tf.function(lambda x: operator(images=x, **call["options"]))
    shape = call["shapes"][0] if len(call["shapes"]) == 1 else [1, None, None, 2]
    signature = [tf.TensorSpec(shape, name="x")]
    model, _ = tf2onnx.convert.from_function(
        function, signature, opset=call["opset"], output_path=str(path)
    )
    if any(node.op_type == call["operator"] for node in model.graph.node):
        raise NotImplementedError("tf2onnx has left the operator as it was")
    return lambda x: function(x).numpy()


if __name__ == "__main__":
    write_exports(draw, export)
