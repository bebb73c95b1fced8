# Sophgo's tools need this Python, and import PyTorch.
channels:
  - conda-forge
dependencies:
  - python=3.10
  - pytorch=2.3.1=cpu_generic*
  - numpy=1.24.3
  - pip
