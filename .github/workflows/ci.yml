name: ci
on:
  push:
    branches: [main]
  pull_request:
  # New advisories come without a commit.
  schedule:
    - cron: "0 6 * * 1"
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    container: rust:1.100-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup component add clippy rustfmt
      - run: .ci/run
        env:
          GREENFLAG_ADVISORIES: 1
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.100
      - run: cargo test --workspace --locked
