# Checks the runs that a pull request brings, and that the site still builds.
name: Check

on:
  pull_request:

env:
  # Where infercard comes from, as GIT_URL#REF. Set it as a repository variable, or write it here.
  INFERCARD_SOURCE: ${{ vars.INFERCARD_SOURCE }}

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Build infercard
        run: |
          [[ $INFERCARD_SOURCE == *#* ]] || { echo "Set INFERCARD_SOURCE to GIT_URL#REF"; exit 1; }
          git init -q "$RUNNER_TEMP/infercard" && cd "$RUNNER_TEMP/infercard"
          git fetch -q --depth 1 "${INFERCARD_SOURCE%#*}" "${INFERCARD_SOURCE##*#}"
          git checkout -q FETCH_HEAD
          make build
      - name: Check the runs
        run: |
          "$RUNNER_TEMP/infercard/bin/infercard" check --download
          "$RUNNER_TEMP/infercard/bin/infercard" render
