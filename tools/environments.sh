# shellcheck shell=bash
# Installs pinned environments on demand, into a cache that checkouts share.
# Each is named by a hash of its pins, so a changed pin gives a new one.

cache=${ONNX_RESIZE_FIX_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/onnx-resize-fix}
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

install_conda() {
  local file=$1 prefix=$2
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --override-channels --channel conda-forge \
      --root-prefix "$cache/mamba" --prefix "$prefix" --file "$file"
    return
  fi
  # A build by pip brings py-rattler with it, and names its interpreter.
  local rattler=$cache/py-rattler-0.28.0
  if [[ -z ${RESIZE_FIX_PYTHON:-} && ! -d $rattler/rattler ]]; then
    local pip=(python3 -m pip)
    if ! python3 -m pip --version >/dev/null 2>&1; then
      python3 -m venv "$cache/pip"
      pip=("$cache/pip/bin/python" -m pip)
    fi
    "${pip[@]}" install --quiet --target "$rattler" py-rattler==0.28.0
  fi
  PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$rattler RATTLER_CACHE_DIR=$cache/rattler \
    "${RESIZE_FIX_PYTHON:-python3}" "$tools/install_conda_environment.py" "$file" "$prefix"
}

# The first line of the file names its interpreter; "# no-deps:" lines are installed bare.
install_pip() {
  local file=$1 prefix=$2 python bare
  python=$(environment "$tools/environments/$(sed -n '1s/^# //p' "$file").yml")
  "$python/bin/python" -m venv --system-site-packages "$prefix"
  "$prefix/bin/python" -m pip install --quiet --requirement "$file"
  mapfile -t bare < <(sed -n 's/^# no-deps: //p' "$file")
  if ((${#bare[@]})); then
    "$prefix/bin/python" -m pip install --quiet --no-deps "${bare[@]}"
  fi
}

# install_once PREFIX COMMAND...: prints PREFIX, once COMMAND... PREFIX has filled it.
install_once() {
  local prefix=$1
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$cache"
    (
      flock 9
      [[ -e $prefix/.complete ]] && exit
      echo "Installing $prefix"
      rm -rf "$prefix"
      "${@:2}" "$prefix"
      touch "$prefix/.complete"
    ) 9>"$prefix.lock" >&2
  fi
  echo "$prefix"
}

hash_of() {
  cat "$@" | sha256sum | cut -c1-10
}

# Prints the folder of the environment that FILE describes, installing it first if need be.
environment() {
  local file=$1 prefix
  prefix=$cache/$(basename "${file%.*}")-$(hash_of "$file")
  case $file in
    *.yml) install_once "$prefix" install_conda "$file" ;;
    *.sh) install_once "$prefix" "$file" ;;
    *) install_once "$prefix" install_pip "$file" ;;
  esac
}
