# Emscripten's package comes with release 117, which cannot lower 64-bit tables.
channels:
  - conda-forge
dependencies:
  - binaryen=121
