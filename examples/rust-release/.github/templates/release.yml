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
    name: ${{ target.triple }}
    strategy:
      matrix: release
    env:
      CARGO_BUILD_TARGET: ${{ target.triple }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup target add ${{ target.triple }}
      # Rust needs a linker for the other processor, and QEMU to run the tests.
      - if: target.cross && target.os == 'linux'
        recipe: compiler
      - name: Have Cargo use them
        if: target.cross && target.os == 'linux'
        run: |
          mkdir -p .cargo
          printf '%s\n' '[target.${{ target.triple }}]' 'linker = "${{ compiler.cc }}"' 'runner = "${{ target.launcher }}"' >> .cargo/config.toml
      - if: target.runnable
        run: cargo test --locked
      - run: cargo build --locked --release
      - uses: actions/upload-artifact@v7
        with:
          name: app-${{ target.triple }}
          path: target/${{ target.triple }}/release/app${{ target.exe }}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          for folder in app-*; do zip -r "$folder.zip" "$folder"; done
          gh release create "$GITHUB_REF_NAME" -- *.zip
