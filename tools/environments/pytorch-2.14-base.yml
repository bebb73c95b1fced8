# Under pytorch-2.14.txt, which needs a newer onnxscript than conda-forge has.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytorch-cpu=2.14.1
