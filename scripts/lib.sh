# shellcheck shell=bash
# Shared by the scripts in this folder. Downloads go to a cache outside the checkout.

cache=${INFERCARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/infercard}
models=$cache/models
weights=$models/smollm2-135m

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

# need_small_model downloads a small model and its tokenizer into $weights.
need_small_model() {
  local file repo=HuggingFaceTB/SmolLM2-135M-Instruct revision=12fd25f77366fa6b3b4b768ec3050bf629380bac
  mkdir -p "$weights"
  for file in config.json generation_config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
    [[ -f $weights/$file ]] && continue
    say "Downloading $repo/$file"
    if ! curl -fsSL --connect-timeout 15 -o "$weights.part" "${HF_ENDPOINT:-https://huggingface.co}/$repo/resolve/$revision/$file"; then
      say "Cannot download $repo. Set HF_ENDPOINT to a mirror, or put its files in $weights."
      exit 1
    fi
    mv "$weights.part" "$weights/$file"
  done
}

# wait_for URL waits up to SECONDS (30) for a server to answer.
wait_for() {
  local deadline=$((SECONDS + ${2:-30}))
  until curl -sf -o /dev/null "$1"; do
    ((SECONDS < deadline)) || { say "No answer from $1"; return 1; }
    sleep 0.3
  done
}
