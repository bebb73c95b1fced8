# What builds the released programs: one compiler for every system, protoc, and the libraries that are only headers.
channels:
  - conda-forge
dependencies:
  - zig=0.15.2
  - libprotobuf=7.35.1
  - cli11=2.7.2
  - spdlog=1.17.0
  - fmt=12.1.0
  - nlohmann_json=3.12.0
  - tomlplusplus=3.3.0
  - onnxruntime-cpp=1.24.2=*cpu
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - python=3.12
  - pip
