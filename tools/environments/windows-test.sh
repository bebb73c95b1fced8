#!/usr/bin/env bash
# windows-test.sh FOLDER: the packages that tests/windows needs, for the Windows Python in the Wine tree.
set -euo pipefail
python=$("$(dirname "$0")/../dev" environment package)/bin/python
"$python" -m pip install --quiet --no-deps --no-compile --platform win_amd64 --only-binary :all: --python-version 3.11 \
  --target "$1" pytest==8.4.2 colorama==0.4.6 iniconfig==2.1.0 packaging==25.0 pluggy==1.6.0 pygments==2.19.2 \
  onnx==1.22.0 protobuf==4.25.8 ml_dtypes==0.5.4 typing_extensions==4.15.0
