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
        uses: actions/cache@v6
        with:
          path: llvm.tar
          key: llvm-${{ cell.id }}-${{ cell.hash }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/checkout@v7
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
      - uses: actions/upload-artifact@v7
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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: llvm-${{ needs.llvm.cell.hash }}
      - name: Build against LLVM ${{ needs.llvm.cell.id }}
        run: |
          tar -xf llvm.tar
          cmake -B build -DLLVM_DIR="$PWD/prebuilt/lib/cmake/llvm"
          cmake --build build --parallel "${{ host.cores }}"

  ci-passed:
    gate: true
