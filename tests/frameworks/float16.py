"""Runs the float16 converters: `python -m tests.frameworks.float16 FOLDER MODEL...`.

Writes FOLDER/N/WAY.onnx for the Nth model, unless the converter fails on it.
"""

import contextlib
import itertools
import sys
import warnings
from pathlib import Path

import onnx
from onnxconverter_common import float16 as common
from onnxruntime.transformers import float16 as transformers

CONVERTERS = {"onnxruntime": transformers, "onnxconverter-common": common}
BLOCK_LISTS = {"default": None, "none": [], "resize": ["Resize", "Upsample"]}


def main():
    warnings.simplefilter("ignore")
    for number, path in enumerate(sys.argv[2:]):
        folder = Path(sys.argv[1], str(number))
        folder.mkdir(parents=True)
        for name, keeps, blocked in itertools.product(CONVERTERS, (False, True), BLOCK_LISTS):
            with contextlib.suppress(Exception):
                model = CONVERTERS[name].convert_float_to_float16(
                    onnx.load(path), keep_io_types=keeps, op_block_list=BLOCK_LISTS[blocked]
                )
                way = f"{name}, blocks {blocked}{', keep_io_types' * keeps}"
                onnx.save(model, folder / f"{way}.onnx")


if __name__ == "__main__":
    main()
