# Sourced by run and test, which set $root.

# Builds .venv from the pinned list $1, unless it is already up to date. The rest goes to pip.
ensure_environment() {
  local pins="$root/$1" venv="$root/.venv" wanted
  local stamp="$venv/.installed-$1"
  wanted="$root $(cat "$pins" "$root/pyproject.toml" | cksum)"
  if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    return
  fi
  echo "Setting up $venv from $1 ..." >&2
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
    local python
    python=$(find_python)
    "$python" -m venv --clear "$venv" >&2 ||
      fail "Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv."
  fi
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}" \
    --requirement "$pins" --editable "$root" >&2 </dev/null ||
    fail "pip could not install the packages in $1. Its reason is above."
  echo "$wanted" >"$stamp"
}

find_python() {
  local name
  for name in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  fail "Follows needs Python 3.11 or later. Put it on PATH, or name it in PYTHON."
}

fail() {
  echo "$1" >&2
  exit 1
}
