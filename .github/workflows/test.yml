name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # Pinned, because the lints deny warnings and each release adds some.
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_INCREMENTAL: 0

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Get Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt,rust-src
      - name: Get what the pad, disc and C tests need
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends xvfb xdotool bchunk genisoimage make gcc-mipsel-linux-gnu
      # It fetches Mednafen and the console's toolchain itself.
      - run: cargo xtask test
      - name: Keep the frames of a failure
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: frames
          path: |
            target/psx/*.png
            target/psx/golden/
      - name: Package the runtime
        run: cargo package --locked --package hmd8
