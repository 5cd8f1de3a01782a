name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    timeout-minutes: 20
    strategy:
      matrix: build
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - recipe: compiler
      - if: target.cuda
        recipe: cuda
      - name: Build and test
        shell: bash
        run: |
          cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo -DMOMENTS_CUDA=${{ target.cuda && 'ON' || 'OFF' }}
          cmake --build build --parallel "${{ host.cores }}"
          ctest --test-dir build --output-on-failure --no-tests=error

  ci-passed:
    gate: true
