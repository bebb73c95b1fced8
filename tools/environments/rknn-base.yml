# Rockchip's toolkit imports PyTorch, up to this release.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu=2.4.0
  - numpy=1.26.4
  - pip
