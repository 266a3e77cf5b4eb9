# Publishes the leaderboard. In the repository's settings, set Pages' source to "GitHub Actions".
name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:

env:
  # Where infercard comes from, as GIT_URL#REF. Set it as a repository variable, or write it here.
  INFERCARD_SOURCE: ${{ vars.INFERCARD_SOURCE }}

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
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
      - id: pages
        uses: actions/configure-pages@v5
      - name: Render the site
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          "$RUNNER_TEMP/infercard/bin/infercard" render --url "$SITE_URL"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: public
      - id: deploy
        uses: actions/deploy-pages@v4
