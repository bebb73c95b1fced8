# nncase's compiler is a .NET 7 program.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - dotnet-runtime=7.0
  - pip
