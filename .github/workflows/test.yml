name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo fmt --check
        if: runner.os == 'Linux'
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  upkeep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: python3 .ci/circles.py
      - run: python3 .ci/licences.py
      - run: cargo doc --locked --no-deps
        env:
          RUSTDOCFLAGS: -D warnings
      - run: cargo build --manifest-path fuzz/Cargo.toml
      - run: .ci/packages

  kicad:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo add-apt-repository --yes ppa:kicad/kicad-10.0-releases
      - run: sudo apt-get install --yes --no-install-recommends kicad
      - run: cargo build --locked
      - run: python3 .ci/judge.py target/debug/copperwave kicad-cli
      - run: COPPERWAVE=target/debug/copperwave .ci/web
      - run: cargo clippy --locked -p copperwave-web --target wasm32-unknown-unknown -- -D warnings
