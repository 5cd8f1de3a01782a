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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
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
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: app-${{ target.triple }}
          path: target/${{ target.triple }}/release/app${{ target.exe }}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          for folder in app-*; do zip -r "$folder.zip" "$folder"; done
          gh release create "$GITHUB_REF_NAME" -- *.zip
