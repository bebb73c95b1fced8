"""A runner that spoils ONNX Runtime: spoiled.py WAY[,WAY...] FOLDER...

Each call adds a line to the file that RUNNER_LOG names, with the operators of each folder.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

ort.set_default_logger_severity(4)
ort.disable_telemetry_events()


def set_attribute(node, name, value):
    kept = [each for each in node.attribute if each.name != name]
    del node.attribute[:]
    node.attribute.extend([*kept, onnx.helper.make_attribute(name, value)])


def follow(graph, node, *steps):
    """Has the node's output pass through more nodes, each an operator and its attributes."""
    place = next(index for index, each in enumerate(graph.node) if each is node or each == node)
    names = [f"{node.output[0]}/spoiled{index}" for index in range(len(steps))] + [node.output[0]]
    node.output[0] = names[0]
    for index, (operator, attributes) in enumerate(steps):
        added = onnx.helper.make_node(operator, [names[index]], [names[index + 1]], **attributes)
        graph.node.insert(place + 1 + index, added)


def chains(graph, operators):
    """The last node of each chain of these operators, in which each reads the one before."""
    ends = [node for node in graph.node if node.op_type == operators[0]]
    for operator in operators[1:]:
        made = {node.output[0] for node in ends}
        ends = [node for node in graph.node if node.op_type == operator and made & {*node.input}]
    return ends


def spoil_neighbours(way, graph):
    """wrong=A+B negates each B that reads an A, and refuses=A+B refuses such a pair."""
    name, _, value = way.partition("=")
    found = chains(graph, value.split("+"))
    if name == "refuses" and found:
        raise RuntimeError("these operators cannot be fused")
    for node in found if name == "wrong" else []:
        follow(graph, node, ("Neg", {}))
    if name == "together" and {*value.split("+")} <= {node.op_type for node in graph.node}:
        raise RuntimeError("out of registers")
    if name == "rounds":
        narrow = getattr(onnx.TensorProto, value.upper())
        for node in [each for each in graph.node if each.op_type != "Constant"]:
            follow(graph, node, ("Cast", {"to": narrow}), ("Cast", {"to": onnx.TensorProto.FLOAT}))


def spoil_model(way, model, operators):
    resizes = [node for node in model.graph.node if node.op_type == "Resize"]
    name, _, value = way.partition("=")
    if name == "no" and value in operators:
        raise RuntimeError(f"{value} is not implemented")
    if name == "crash" and value in operators:
        os.kill(os.getpid(), signal.SIGSEGV)
    if name == "hang" and value in operators:
        time.sleep(600)
    if way == "static" and any(
        length.dim_param for each in model.graph.input for length in each.type.tensor_type.shape.dim
    ):
        raise RuntimeError("a dynamic shape")
    if name == "opset-below" and model.opset_import[0].version >= int(value):
        raise RuntimeError("this opset is too new")
    weights = map(onnx.numpy_helper.to_array, model.graph.initializer)
    if name == "weight" and any(np.float32(value) in each for each in weights):
        raise RuntimeError("this weight is out of range")
    if way == "one-output" and len(model.graph.output) > 1:
        raise ValueError("too many values to unpack")
    spoil_neighbours(way, model.graph)
    stored = {each.name for each in model.graph.initializer}
    for node in resizes:
        if way == "no-sizes" and len(node.input) == 4:
            raise RuntimeError("sizes are not implemented")
        if way == "no-axes" and any(each.name == "axes" for each in node.attribute):
            raise RuntimeError("axes are not implemented")
        if way == "no-constant-data" and node.input[0] in stored:
            raise RuntimeError("a Resize of a constant")
        if way in ("asymmetric", "half_pixel") and model.opset_import[0].version >= 11:
            set_attribute(node, "coordinate_transformation_mode", way)
        if way == "ceil" and model.opset_import[0].version >= 11:
            set_attribute(node, "nearest_mode", "ceil")


def spoil_output(way, data, output, operators):
    resizes = operators & {"Resize", "Upsample"}
    if way == "float16" and output.dtype == np.float32:
        return output.astype(np.float16)
    if way == "last-pixel" and resizes and output.shape[-1] > 1:
        output.flat[-1] = output.flat[-2]
    if way == "gather-flips" and "Gather" in operators:
        return output[..., ::-1]
    if way == "doubling" and resizes and output.shape[2:] == tuple(2 * np.array(data.shape[2:])):
        return -output
    if way == "drifts" and resizes:
        return output * 1.002
    return output


def main():
    ways, folders = sys.argv[1].split(","), [Path(each) for each in sys.argv[2:]]
    models = [onnx.load(folder / "model.onnx") for folder in folders]
    if log := os.environ.get("RUNNER_LOG"):
        with open(log, "a") as file:
            calls = [[node.op_type for node in model.graph.node] for model in models]
            print(json.dumps(calls), file=file)
    for folder, model in zip(folders, models, strict=True):
        operators = {node.op_type for node in model.graph.node}
        inputs = {
            each.name: np.load(folder / f"input_{i}.npy")
            for i, each in enumerate(model.graph.input)
        }
        try:
            for way in ways:
                spoil_model(way, model, operators)
            output, *others = ort.InferenceSession(model.SerializeToString()).run(None, inputs)
            for index, other in enumerate(others if "all-outputs" in ways else [], 1):
                np.save(folder / f"output_{index}.npy", other)
            for way in ways:
                output = spoil_output(way, inputs["input_0"], output, operators)
            np.save(folder / "output_0.npy", output)
        except Exception as error:
            (folder / "error.txt").write_text(str(error))


if __name__ == "__main__":
    main()
