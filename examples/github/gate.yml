# What `digline init --ci` writes to .github/workflows/digline.yml in a project that uses npm.
# Expects digline in package.json and a committed baseline for each suite.
name: digline
on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: digline-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # fetches the base branch's baseline
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - uses: ./node_modules/digline
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # whatever your suites need
