# The compiler, libraries and linters. tools/dev installs them.
channels:
  - conda-forge
dependencies:
  - libonnx=1.22.0
  - libprotobuf=7.35.1
  - cli11=2.7.2
  - spdlog=1.17.0
  - fmt=12.1.0
  - nlohmann_json=3.12.0
  - tomlplusplus=3.3.0
  - gtest=1.17.0
  - gmock=1.17.0
  - onnxruntime-cpp=1.24.2=*cpu
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - gxx_linux-64=14.4.0
  - sysroot_linux-64=2.28
