# Copy to .github/workflows/. It measures one suite on four machines, joins the shards and gates the whole run.
name: digline in shards
on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: digline-shards-${{ github.ref }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: npx digline run --shard "$SHARD/$SHARDS" --out "$RUNNER_TEMP/shards/$SHARD.json"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # whatever your suite needs
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: digline-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shards
          if-no-files-found: error
          overwrite: true

  gate:
    needs: measure
    # A skipped job counts as passed, so this one runs after a failed shard too, and names it.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v8
        with:
          pattern: digline-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - run: npx digline import "$RUNNER_TEMP"/shards/*.json
      # After a refused import there is no run, and the comment says so in place of an old verdict.
      - if: ${{ !cancelled() }}
        uses: ./node_modules/digline
        with:
          args: compare
