"""Exports random calls of torch.nn.functional.interpolate."""

import inspect

import torch

from tests.frameworks.exports import write_exports

HAS_DYNAMO = "dynamo" in inspect.signature(torch.onnx.export).parameters
LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
FACTORS = [2, 2, 3, 4, 0.5, 0.25, 1.5, 0.75, 0.6, 1.3, 2.5, 1 / 3, 0.7, 1.1, 2.2]


def draw(generator):
    dynamo = HAS_DYNAMO and generator.random() < 0.5
    rank = generator.choice([1, 2, 2, 2, 3])
    modes = ["nearest", "nearest", "nearest-exact", LINEAR[rank], LINEAR[rank], LINEAR[rank]]
    mode = generator.choice(modes + ["bicubic"] * 3 * (rank == 2))
    lengths = [generator.randint(3, 14 if rank == 3 else 48) for _ in range(rank)]
    options = {"mode": mode}
    if not mode.startswith("nearest"):
        options["align_corners"] = generator.random() < 0.3
        options["antialias"] = dynamo and rank == 2 and generator.random() < 0.5
    if generator.random() < 0.5:
        options["size"] = [
            1 if generator.random() < 0.15 else generator.randint(2, 2 * length + 8)
            for length in lengths
        ]
    else:
        factor = generator.choice(FACTORS)
        options["scale_factor"] = [generator.choice([factor] * 3 + FACTORS) for _ in lengths]
        options["recompute_scale_factor"] = generator.choice([None, None, False, True])
    shapes = [[1, 2, *lengths]]
    if generator.random() < 0.35:
        shapes.append([1, 2, *(length + generator.randint(1, 9) for length in lengths)])
    opset = generator.choice([18, 20] if dynamo else [9, 10, 11, 13, 16])
    return {"dynamo": dynamo, "opset": opset, "options": options, "shapes": shapes}


class Interpolate(torch.nn.Module):
    def __init__(self, options):
        super().__init__()
        self.options = options

    def forward(self, x):
        return torch.nn.functional.interpolate(x, **self.options)


def export(call, path):
    module = Interpolate(call["options"]).eval()
    example = torch.zeros(call["shapes"][0])
    module(example)
    axes = range(2, example.dim()) if len(call["shapes"]) > 1 else []
    more = {"dynamo": False} if HAS_DYNAMO else {}
    if call["dynamo"]:
        dynamic = {"x": dict.fromkeys(axes, torch.export.Dim.DYNAMIC)}
        more = {"dynamo": True, "dynamic_shapes": dynamic, "external_data": False}
    elif axes:
        more["dynamic_axes"] = {
            name: {axis: f"{name}{axis}" for axis in axes} for name in ("x", "y")
        }
    names = {"input_names": ["x"], "output_names": ["y"]}
    torch.onnx.export(
        module, (example,), str(path), opset_version=call["opset"], verbose=False, **names, **more
    )
    return lambda x: module(torch.from_numpy(x)).numpy()


if __name__ == "__main__":
    torch.set_num_threads(1)
    write_exports(draw, export)
