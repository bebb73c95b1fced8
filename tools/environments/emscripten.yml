# The compiler of the web page's WebAssembly.
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
