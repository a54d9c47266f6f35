# A tag such as v0.1.0 makes a draft release, with an archive and an MCP bundle for each system.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup default 1.100
      - run: cargo install --locked --path . --root built
      - name: Test the example game
        run: built/bin/greenflag test examples/star-catcher.toml examples/star-catcher.sb3
      - run: python packaging/package built/bin/greenflag*
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.os }}
          path: dist
  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum greenflag-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes greenflag-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
