name: CI

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  LLVM_REF: llvmorg-16.0.6

jobs:
  llvm:
    strategy:
      matrix: llvm
    steps:
      - recipe: toolchain
      # The hash covers the cell's values, its compiler, `env` and these steps, so a stale build is never reused.
      - id: cache
        uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: llvm.tar
          key: llvm-${{ cell.id }}-${{ cell.hash }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: llvm/llvm-project
          ref: ${{ env.LLVM_REF }}
          persist-credentials: false
      - name: Build LLVM
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          cmake -S llvm -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=prebuilt \
            -DLLVM_TARGETS_TO_BUILD=${{ target.llvm }} -DLLVM_HOST_TRIPLE=${{ target.triple }} \
            -DLLVM_ABI_BREAKING_CHECKS=${{ matrix.checks }} ${{ matrix.flags }}
          cmake --build build --target install --parallel "${{ host.cores }}"
          tar -cf llvm.tar prebuilt
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: llvm-${{ cell.hash }}
          path: llvm.tar

  project:
    needs: llvm
    strategy:
      matrix: project
      match: >-
        needs.llvm.target.arch == target.arch && needs.llvm.matrix.base == matrix.base &&
        (needs.llvm.matrix.abi == matrix.abi || needs.llvm.matrix.abi == 'any')
    steps:
      - recipe: toolchain
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: llvm-${{ needs.llvm.cell.hash }}
      - name: Build against LLVM ${{ needs.llvm.cell.id }}
        run: |
          tar -xf llvm.tar
          cmake -B build -DLLVM_DIR="$PWD/prebuilt/lib/cmake/llvm"
          cmake --build build --parallel "${{ host.cores }}"

  ci-passed:
    gate: true
