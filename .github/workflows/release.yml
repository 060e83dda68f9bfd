name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      NAME: copperwave-${{ github.ref_name }}-${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/copperwave${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      # A static program runs on any Linux, however old. Its C library is glibc, since musl's allocator is slow with threads.
      - if: runner.os == 'Linux'
        run: echo "CARGO_TARGET_$(rustc --print host-tuple | tr a-z- A-Z_)_RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: cargo build --release --locked -p copperwave --target ${{ matrix.target }}
      - if: runner.os == 'Linux'
        run: file "$PROGRAM" | grep -E 'static(ally|-pie) linked'
      - name: Route a board with the binary that ships
        run: |
          "$PROGRAM" route fixtures/microcontroller.kicad_pcb -o target/trial/board.kicad_pcb
      - name: Pack
        run: |
          mkdir -p "$NAME/completions" dist
          cp "$PROGRAM" README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE "$NAME"
          "$PROGRAM" man >"$NAME/copperwave.1"
          for shell in bash zsh fish powershell; do
            "$PROGRAM" completions "$shell" >"$NAME/completions/copperwave.$shell"
          done
          "$PROGRAM" plugin package -o "dist/$NAME-kicad.zip"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$NAME.zip" "$NAME"; else tar czf "dist/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum copperwave-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes copperwave-* SHA256SUMS

  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/web build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: web/dist

  pages:
    needs: [site, publish]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
