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
      matrix: native
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - recipe: compiler
      - name: Configure for ${{ target.processor }}
        run: cmake -B build -DLLVM_TARGETS_TO_BUILD='${{ target.llvm }};NVPTX;AMDGPU'
      - run: cmake --build build --parallel "${{ host.cores }}"
      - name: Test the NEON code
        if: target.arch == 'arm64'
        working-directory: build
        run: ctest --label-regex neon --no-tests=error
