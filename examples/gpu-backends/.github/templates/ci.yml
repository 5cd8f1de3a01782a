name: CI

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: build (${{ matrix.runtime }})
    strategy:
      matrix: build
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - recipe: compiler
      - if: target.cuda
        recipe: cuda
      - if: target.rocm
        recipe: rocm
      - name: Build MLIR
        run: |
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=mlir-install \
            -DLLVM_TARGETS_TO_BUILD='${{ join(matrix.backends, ';') }}' -DLLVM_ENABLE_PROJECTS='${{ join(matrix.projects, ';') }}'
          cmake --build build --target install
          tar -cf mlir.tar mlir-install
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: mlir-${{ cell.id }}
          path: mlir.tar

  gpu-test:
    name: gpu-test (${{ matrix.gpu }})
    needs: build
    # A fork has no such runners, and its pull requests must not run on ours.
    if: ${{ !github.event.repository.fork && (!github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository) }}
    strategy:
      matrix: gpu
      match: [runtime]
    steps:
      - recipe: compiler
      # These fail within seconds if the toolkit is missing, broken or of another version.
      - if: target.cuda
        recipe: cuda
      - if: target.rocm
        recipe: rocm
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: mlir-${{ needs.build.cell.id }}
      - name: Test on ${{ matrix.gpu }}
        run: |
          tar -xf mlir.tar
          cmake -S mlir -B build -G Ninja -DLLVM_DIR="$PWD/mlir-install/lib/cmake/llvm" -DMLIR_INCLUDE_INTEGRATION_TESTS=ON \
            -DMLIR_ENABLE_${{ matrix.runtime == 'cuda' && 'CUDA' || 'ROCM' }}_RUNNER=ON
          cmake --build build --target check-mlir

  ci-passed:
    gate: true
