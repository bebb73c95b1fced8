# The interpreter under the *.txt environments that ask for it.
channels:
  - conda-forge
dependencies:
  - python=3.10
