# Both exporters. Its onnxscript still writes pytorch_half_pixel, and antialias without PyTorch's kernel.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu=2.9.1
  - onnxscript=0.5.6
  - pillow=12.3.0
