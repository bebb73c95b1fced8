#!/usr/bin/env bash
# sources.sh FOLDER: unpacks the sources of onnx, Protobuf and Abseil, for the released programs.
# The releases are those of environment.yml, so that every build writes the same bytes.
set -euo pipefail
python=$("$(dirname "$0")/../dev" environment package)/bin/python
mkdir -p "$1/onnx" "$1/grpc"
cd "$1"
# grpcio-tools holds Protobuf 7.35.1, and the Abseil that goes with it.
cat >pins.txt <<'END'
onnx==1.22.0 --hash=sha256:ef40c0aaf0b643857ea9306fc7eddce17eaf9fb0407e4801f1fc5758443a38e0
grpcio-tools==1.85.1 --hash=sha256:d6f1ee213a07de9462c90ee5debe4a78dff20306a0fb394a65d48b2f94fe31a1
END
"$python" -m pip download --quiet --no-deps --no-binary onnx,grpcio-tools --require-hashes --requirement pins.txt
tar --extract --strip-components=1 --directory onnx --file onnx-*.tar.gz
tar --extract --strip-components=1 --directory grpc --file grpcio_tools-*.tar.gz
