"""Resizes one image as real libraries do: `python -m tests.frameworks.libraries FOLDER NAME...`.

Reads FOLDER/x.npy, which is [1,1,h,w], and writes FOLDER/"LIBRARY MODE SIZE".npy.
"""

import sys
from pathlib import Path

import numpy as np

SIZES = {"up": (31, 47), "down": (7, 9), "ties": (34, 77)}


def pytorch():
    import torch

    def call(mode, **options):
        return lambda x, size: torch.nn.functional.interpolate(
            torch.from_numpy(x)[None, None], size, mode=mode, **options
        )[0, 0].numpy()

    yield from ((mode, call(mode)) for mode in ("nearest", "nearest-exact", "bilinear", "bicubic"))
    for mode in ("bilinear", "bicubic"):
        yield f"{mode} with align_corners", call(mode, align_corners=True)
        yield f"{mode} with antialias", call(mode, antialias=True)


def pillow():
    from PIL import Image

    def call(mode):
        return lambda x, size: np.asarray(Image.fromarray(x).resize(size[::-1], mode))

    for mode in ("nearest", "bilinear", "bicubic"):
        yield mode, call(Image.Resampling[mode.upper()])


def opencv():
    import cv2

    def call(mode):
        return lambda x, size: cv2.resize(x, size[::-1], interpolation=mode)

    yield "nearest", call(cv2.INTER_NEAREST)
    yield "bilinear", call(cv2.INTER_LINEAR)
    yield "bicubic", call(cv2.INTER_CUBIC)


LIBRARIES = {"PyTorch": pytorch, "Pillow": pillow, "OpenCV": opencv}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    image = np.load(folder / "x.npy")[0, 0]
    for library in sys.argv[2:]:
        for mode, resize in LIBRARIES[library]():
            for word, size in SIZES.items():
                np.save(folder / f"{library}'s {mode} {word}.npy", resize(image, size)[None, None])
