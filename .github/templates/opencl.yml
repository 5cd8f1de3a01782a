name: OpenCL example

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    if: ${{ !host.retired || github.event_name == 'workflow_dispatch' }}
    timeout-minutes: 20
    strategy:
      matrix: opencl
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - recipe: compiler
      - recipe: opencl
        with:
          runtime: ${{ matrix.kernel == 'required' }}
      - name: Build with make
        run: make -C examples/opencl-app -j"${{ host.cores }}"
      - name: Build with CMake
        run: |
          cmake -S examples/opencl-app -B build -DCMAKE_BUILD_TYPE=Release -DEXPECTED_PROCESSOR=${{ target.processor }}
          cmake --build build --parallel "${{ host.cores }}"
      - name: Show the usage of both
        run: |
          examples/opencl-app/build/opencl-app${{ target.exe }} -h
          build/opencl-app${{ target.exe }} -h
      - name: Run a kernel
        if: matrix.kernel != 'none'
        continue-on-error: ${{ matrix.kernel == 'optional' }}
        run: build/opencl-app${{ target.exe }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: opencl-app-${{ cell.id }}
          path: build/opencl-app${{ target.exe }}
          if-no-files-found: error
