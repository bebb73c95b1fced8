#!/usr/bin/env bash
# wine.sh FOLDER: makes a Debian 13 tree with Wine, a software GPU, Windows Pythons that hold ONNX Runtime's
# DirectML builds, and Debian's ONNX Runtime, which has XNNPACK. Needs root, apt, micromamba and pip, and 3 GB.
set -euo pipefail
tree=$1
((EUID == 0)) || { echo "The Wine tree is made with debootstrap and chroot, which need root" >&2 && exit 1; }
command -v debootstrap >/dev/null || { apt-get update -qq && apt-get install -y -qq debootstrap; }
debootstrap --variant=minbase trixie "$tree" >/dev/null
printf '#!/bin/sh\nexit 101\n' >"$tree/usr/sbin/policy-rc.d" && chmod +x "$tree/usr/sbin/policy-rc.d"
chroot "$tree" apt-get update -qq
DEBIAN_FRONTEND=noninteractive chroot "$tree" apt-get install -y -qq --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
  wine wine64 mesa-vulkan-drivers libvulkan1 xvfb xauth libxrandr2 libxrender1 python3-onnxruntime >/dev/null

unpack() { # FOLDER PYTHON PACKAGE...
  python3 -m pip install -q --root-user-action=ignore --no-deps --no-compile --platform win_amd64 --only-binary :all: --python-version "$2" --target "$1" "${@:3}"
}
windows_python() { # NAME PYTHON ORT [the ORT release whose older DirectML.dll replaces its own]
  local prefix=$tree/opt/$1
  rm -rf "$prefix" "$tree/opt/old"
  micromamba create -y -q -p "$prefix" --platform win-64 --override-channels -c conda-forge "python=$2" >/dev/null
  rm -rf "${prefix:?}/lib" # beside Lib, it hides the standard library
  unpack "$prefix/Lib/site-packages" "$2" "onnxruntime-directml==$3" numpy==1.26.4
  if (($# > 3)); then
    unpack "$tree/opt/old" 3.9 "onnxruntime-directml==$4"
    cp "$tree/opt/old/onnxruntime/capi/DirectML.dll" "$prefix/Lib/site-packages/onnxruntime/capi/"
  fi
}
windows_python directml 3.11 1.24.4
windows_python directml-dll-1.12 3.11 1.24.4 1.16.3
windows_python directml-1.16 3.11 1.16.3
windows_python directml-dll-1.8 3.10 1.13.1 1.11.1
WINE_TREE=$tree "$(dirname "$0")/../../tests/wine/run" sh -c 'wine wineboot -i; wineserver -w' # waits until the registry is saved
