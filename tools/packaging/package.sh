#!/usr/bin/env bash
# Builds the released programs. tools/dev and pip call this.
#   package.sh dependencies PLATFORM  prints the folder of the static onnx, Protobuf and Abseil
#   package.sh stage [PLATFORM]       builds the program, and prints the folder that holds what is released of it
#   package.sh release [PLATFORM...]  writes an archive and a wheel for each to build/dist
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=tools/environments.sh
source "$root/tools/environments.sh"
here=$root/tools/packaging
native=linux-$(uname -m)
version=$(sed -n 's/^project(onnx-resize-fix VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
# They agree with the oldest systems in toolchain.cmake.
declare -A wheel_tags=(
  [linux-x86_64]=manylinux_2_28_x86_64 [linux-aarch64]=manylinux_2_28_aarch64
  [windows-x86_64]=win_amd64 [macos-arm64]=macosx_13_0_arm64
)
# The flags of an active conda environment belong to another compiler.
unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS

use_compiler_for() {
  if [[ $1 != web && -z ${wheel_tags[$1]:-} ]]; then
    echo "There is no platform '$1'. There are: ${!wheel_tags[*]} web" >&2
    exit 2
  fi
  builders=$(environment "$tools/environments/package.yml")
  export RESIZE_FIX_PLATFORM=$1 ZIG=$builders/bin/zig ZIG_GLOBAL_CACHE_DIR=$cache/zig ZIG_LOCAL_CACHE_DIR=$cache/zig
  [[ $1 == web ]] || return 0
  local emscripten
  emscripten=$(environment "$tools/environments/emscripten.yml")
  EM_BINARYEN_ROOT=$(environment "$tools/environments/binaryen.yml")
  export PATH=$emscripten/bin:$PATH EMSCRIPTEN=$emscripten/lib/emscripten-4.0.9 EM_BINARYEN_ROOT
}

# build SOURCE FOLDER CMAKE_ARGUMENT...
build() {
  "$builders/bin/cmake" -S "$1" -B "$2" -G Ninja --log-level=WARNING -Wno-unused-cli \
    -DCMAKE_MAKE_PROGRAM="$builders/bin/ninja" -DCMAKE_TOOLCHAIN_FILE="$here/toolchain.cmake" "${@:3}" >&2
  "$builders/bin/ninja" -C "$2" -j "$(nproc)" -k 0 >&2
}

build_dependencies() {
  local sources
  sources=$(environment "$tools/environments/sources.sh")
  build "$here/dependencies" "$1" -DSOURCES="$sources" -DPREFIX="$builders"
}

dependencies() {
  local pins=("$here"/{toolchain.cmake,dependencies/CMakeLists.txt} "$tools"/environments/{sources.sh,package.yml,emscripten.yml})
  use_compiler_for "$1"
  install_once "$cache/dependencies-$1-$(hash_of "${pins[@]}")" build_dependencies
}

stage() {
  local platform=${1:-$native} built sources writer=""
  local folder=$root/build/$platform
  built=$(dependencies "$platform")
  sources=$(environment "$tools/environments/sources.sh")
  # The program writes its own man page, so one that runs here has to do that.
  [[ $platform == "$native" || $platform == web ]] || writer=$(stage "$native")/bin/onnx-resize-fix
  use_compiler_for "$platform"
  build "$root" "$folder" -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DRESIZE_FIX_STATIC_DEPENDENCIES="$built" \
    -DRESIZE_FIX_SOURCES="$sources" -DRESIZE_FIX_HEADERS_FROM="$builders" -DRESIZE_FIX_MANUAL_WRITER="$writer"
  rm -rf "$folder/stage"
  "$builders/bin/cmake" --install "$folder" --component program --prefix "$folder/stage" >/dev/null
  echo "$folder/stage"
}

release() {
  local platform=$1 staged dist=$root/build/dist
  local name=onnx-resize-fix-$version-$platform
  staged=$(stage "$platform")
  use_compiler_for "$platform"
  mkdir -p "$dist"
  rm -rf "${dist:?}/$name"
  cp -r "$staged" "$dist/$name"
  [[ $platform != web ]] || "$tools/dev" manual "$dist/$name/manual"
  if [[ $platform == windows-* ]]; then
    (cd "$dist" && "$builders/bin/cmake" -E tar cf "$name.zip" --format=zip "$name")
  else
    tar --create --gzip --owner=0 --group=0 --sort=name --directory "$dist" --file "$dist/$name.tar.gz" "$name"
  fi
  # The page's folder stays, to be served as it is.
  [[ $platform != web ]] || return 0
  rm -r "${dist:?}/$name"
  "$builders/bin/python" -m pip wheel --quiet --no-deps --wheel-dir "$dist" "$root" \
    --config-settings=cmake.define.STAGED="$staged" --config-settings=wheel.tags="py3-none-${wheel_tags[$platform]}"
}

case $1 in
  dependencies | stage) "$@" ;;
  release)
    shift
    for platform in "${@:-$native}"; do release "$platform"; done
    ls "$root/build/dist"
    ;;
esac
