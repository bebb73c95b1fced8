# Linters, and the clang that builds the fuzzer.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - compiler-rt=22.1.0
  - libstdcxx-devel_linux-64=14.4.0
  - ruff=0.16.9
  - mypy=2.3.0
  - shellcheck=0.11.0
  - actionlint=1.7.12
  - biome=2.4.10
  - typescript=5.9.3
