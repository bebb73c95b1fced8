import os

# Before anything loads ONNX Runtime.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
