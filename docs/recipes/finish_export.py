"""The last steps of an export script, as in Ultralytics: simplify, repair, add metadata, save.

usage: python finish_export.py EXPORTED.onnx RESULT.onnx TARGET
"""

import sys

import onnx
import onnx_resize_fix
import onnxslim

exported, result, target = sys.argv[1:]
model = onnxslim.slim(onnx.load(exported))
try:
    # This comes after the simplifier, so that it checks the graph that the backend will get.
    model = onnx_resize_fix.repair(model, target=target)
except onnx_resize_fix.RepairError as error:
    sys.exit(str(error))
model.metadata_props.add(key="task", value="detect")
onnx.save(model, result)
