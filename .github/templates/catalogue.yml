name: Catalogue

on:
  schedule:
    - cron: 17 5 * * 1
  workflow_dispatch:

permissions:
  contents: read

jobs:
  images:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: git clone --depth 1 https://github.com/actions/runner-images "$RUNNER_TEMP/images"
      - run: tools/compare-images "$RUNNER_TEMP/images"

  build:
    timeout-minutes: 40
    strategy:
      matrix: catalogue
    steps:
      - recipe: compiler
      - if: target.cuda
        recipe: cuda
      - if: target.rocm
        recipe: rocm
      # No checkout, so that the containers in which it cannot start are tried too.
      - name: Build a small program
        shell: bash
        run: |
          printf '%s\n' '#include <iostream>' 'int main() { std::cout << __cplusplus << std::endl; }' > main.cpp
          printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(app CXX)' 'enable_testing()' \
            'add_executable(app main.cpp)' 'add_test(NAME app COMMAND app)' > CMakeLists.txt
          cmake -B build -DCMAKE_MACOSX_BUNDLE=OFF
          cmake --build build
      - if: target.runnable
        run: ctest --test-dir build --verbose --no-tests=error
