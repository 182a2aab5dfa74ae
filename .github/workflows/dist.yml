name: Release archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_INCREMENTAL: 0

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Get Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # It fetches the console's toolchain itself.
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: hmd8-${{ matrix.os }}
          path: target/psx/dist/*.tar.gz
