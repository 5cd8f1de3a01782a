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
    timeout-minutes: 30
    strategy:
      matrix: release
    env:
      # Linked statically, the Linux binaries run on any distribution, and the Windows one needs no runtime.
      RUSTFLAGS: ${{ target.os != 'macos' && '-C target-feature=+crt-static' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup target add ${{ target.triple }}
      - run: cargo build --locked --release --target ${{ target.triple }}
      - name: Check this repository's workflows with the new binary
        if: target.runnable
        run: ${{ target.launcher }} target/${{ target.triple }}/release/matrixgen${{ target.exe }} check
      - name: Pack
        run: |
          cp target/${{ target.triple }}/release/matrixgen${{ target.exe }} .
          tar -czf matrixgen-${{ target.triple }}.tar.gz matrixgen${{ target.exe }} README.md LICENSE-MIT LICENSE-APACHE
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: matrixgen-${{ target.triple }}
          path: matrixgen-${{ target.triple }}.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: archives
          merge-multiple: true
      - name: Create the release
        working-directory: archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- *
