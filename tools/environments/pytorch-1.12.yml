# Only the TorchScript exporter, which then wrote pytorch_half_pixel.
channels:
  - conda-forge
dependencies:
  - python=3.10
  - pytorch-cpu=1.12.1
  - numpy=1.23.5
  - mkl=2022.2.1
