#!/usr/bin/env bash
# run_remotely.sh SHELL RUNNER FOLDER...: has a runner on another machine do the work.
# SHELL is such as 'ssh board' or 'adb shell -T'. RUNNER is a command there, with absolute paths.
set -euo pipefail
read -ra shell <<<"$1"
runner=$2
shift 2
parent=$(dirname "$1")
names=("${@##*/}")

# The answers come back also if the runner crashes, and so does its status.
tar -C "$parent" -cf - "${names[@]}" | "${shell[@]}" "
  work=\$(mktemp -d) && cd \"\$work\" || exit
  trap 'cd / && rm -rf \"\$work\"' EXIT
  trap exit HUP PIPE TERM
  tar -xf - || exit
  $runner ${names[*]} >&2
  status=\$?
  find . -type f ! -name 'output_*.npy' ! -name error.txt -exec rm {} +
  tar -cf - ${names[*]}
  exit \$status" | tar -C "$parent" -xf -
