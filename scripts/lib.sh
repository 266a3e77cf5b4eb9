# shellcheck shell=bash
# Shared by the scripts in this folder. Downloads go to a cache outside the checkout.

cache=${INFERCARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/infercard}

say() { printf '%s\n' "$*" >&2; }

have() {
  local program
  for program; do command -v "$program" >/dev/null || return 1; done
}

# conda_install NAME PACKAGE... installs conda-forge packages into the cache, and puts them on PATH.
conda_install() {
  local prefix=$cache/$1 installer
  shift
  for installer in micromamba mamba conda; do
    if have "$installer"; then
      say "Installing $* into $prefix with $installer"
      rm -rf "$prefix"
      "$installer" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return 1
      return 0
    fi
  done
  say "Cannot install $*: none of micromamba, mamba and conda is on PATH."
  return 1
}

# need_engines PROGRAM... finds programs of llama.cpp and Ollama on PATH, or else in the cache.
need_engines() {
  PATH=$PATH:$cache/engine/bin
  have "$@" || conda_install engine 'llama.cpp=9222=cpu*' 'ollama=0.24.0=cpu*'
}

# wait_for URL waits up to SECONDS (30) for a server to answer.
wait_for() {
  local deadline=$((SECONDS + ${2:-30}))
  until curl -sf -o /dev/null "$1"; do
    ((SECONDS < deadline)) || { say "No answer from $1"; return 1; }
    sleep 0.3
  done
}
