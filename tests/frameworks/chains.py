"""`python -m tests.frameworks.chains FOLDER`: calls that PyTorch exports without a Resize.

Each gives FOLDER/NAME.onnx, and NAME.npz with an input `x` and PyTorch's output `y`.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional


def resized(mode, size, **options):
    return partial(functional.interpolate, size=size, mode=mode, **options)


def pooled_from_channels_last(x):
    return functional.adaptive_avg_pool2d(x.permute(0, 3, 1, 2), (3, 4))


CALLS = {
    "uneven-pool": ((1, 4, 17, 23), partial(functional.adaptive_avg_pool2d, output_size=(6, 5))),
    "regular-pool": ((1, 4, 7, 9), partial(functional.adaptive_avg_pool2d, output_size=(3, 4))),
    "pool-1d": ((2, 4, 50), partial(functional.adaptive_avg_pool1d, output_size=7)),
    "pool-of-nhwc": ((1, 10, 13, 4), pooled_from_channels_last),
    "area": ((2, 3, 30, 44), resized("area", (20, 28))),
    "area-up": ((1, 3, 5, 7), resized("area", (8, 9))),
    "nearest-exact": ((1, 3, 30, 44), resized("nearest-exact", (21, 57))),
    "linear-1d": ((1, 4, 20), resized("linear", 47)),
    "linear-1d-corners": ((2, 4, 61), resized("linear", 20, align_corners=True)),
}


class Call(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x.relu()).sigmoid()


def export(folder, name, shape, function, dynamic_shapes=None):
    x = torch.randn(shape)
    module = Call(function).eval()
    torch.onnx.export(
        module,
        (x,),
        folder / f"{name}.onnx",
        input_names=["x"],
        output_names=["y"],
        dynamo=True,
        external_data=False,
        dynamic_shapes=dynamic_shapes,
        verbose=False,
    )
    np.savez(folder / f"{name}.npz", x=x.numpy(), y=module(x).numpy())


def main(folder):
    torch.manual_seed(0)
    for name, call in CALLS.items():
        export(folder, name, *call)
    dynamic = torch.export.Dim.DYNAMIC
    export(folder, "area-of-any-batch", *CALLS["area"], [{0: dynamic}])
    export(folder, "linear-1d-of-any-length", *CALLS["linear-1d"], [{2: dynamic}])
    export(folder, "nearest-exact-of-any-size", *CALLS["nearest-exact"], [{2: dynamic, 3: dynamic}])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
