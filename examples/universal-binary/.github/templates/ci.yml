name: CI

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix: build
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - recipe: compiler
      - name: Build
        run: |
          cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_OSX_ARCHITECTURES="${{ target.osx-architectures }}"
          cmake --build build --parallel "${{ host.cores }}"
      # iOS is built but cannot run, so nothing needs its artifact. A tar file keeps the executable bits.
      - if: target.runnable
        run: tar -cf build.tar build
      - if: target.runnable
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: build-${{ cell.id }}
          path: build.tar

  test:
    needs: build
    strategy:
      matrix: test
      match: needs.build.target.os == target.os && contains(needs.build.target.archs, target.arch)
    env:
      HL_TARGET: ${{ matrix.halide }}-${{ join(matrix.features, '-') }}
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: build-${{ needs.build.cell.id }}
      - run: tar -xf build.tar
      - run: ${{ target.launcher }} build/correctness-tests
