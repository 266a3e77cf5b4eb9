# Checks the runs that a pull request brings, and that the site still builds.
# The job's summary says what merging it would change.
name: Check

on:
  pull_request:

env:
  # Where infercard comes from: GIT_URL#REF, or ARCHIVE.tar.gz#SHA256. It is public, so put no password in it.
  # A repository variable overrides what is in the quotes, but GitHub gives none to a pull request from a fork.
  INFERCARD_SOURCE: ${{ vars.INFERCARD_SOURCE || '@SOURCE@' }}

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the merge commit and its parents, of which the first is the base branch
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install infercard
        run: |
          [[ $INFERCARD_SOURCE == *#* ]] || { echo "Set INFERCARD_SOURCE at the top of this workflow"; exit 1; }
          url=${INFERCARD_SOURCE%#*}
          pin=${INFERCARD_SOURCE##*#}
          mkdir -p "$RUNNER_TEMP/infercard/bin"
          cd "$RUNNER_TEMP/infercard"
          if [[ $url == *.tar.gz ]]; then
            if [[ $url == *://* ]]; then curl -fsSL -o archive "$url"; else cp "$GITHUB_WORKSPACE/$url" archive; fi
            echo "$pin  archive" | sha256sum --check
            tar -xzf archive -C bin --strip-components 1
            exit
          fi
          git init -q
          if git fetch -q --depth 1 "$url" "$pin"; then
            git checkout -q FETCH_HEAD
          else # a short commit can be found only in the whole history
            git fetch -q --tags "$url" '+refs/heads/*:refs/remotes/source/*'
            git checkout -q "$pin"
          fi
          make build
      - name: Check the runs
        run: |
          set -o pipefail
          PATH="$RUNNER_TEMP/infercard/bin:$PATH"
          # What contributors wrote is printed below, and must not be taken for workflow commands.
          echo "::stop-commands::$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')"
          trap 'echo "**This job failed. Its log has the error.**" >>"$GITHUB_STEP_SUMMARY"' ERR
          git worktree add -q --detach "$RUNNER_TEMP/base" HEAD^1
          infercard check --download --against "$RUNNER_TEMP/base" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
          infercard render
