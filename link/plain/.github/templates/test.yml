name: Test
on:
  push:
    branches: [main, next]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    name: Test on ${{ matrix.os }} with ${{ matrix.generator }}, C++${{ matrix.standard }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      matrix: test
    env:
      CMAKE_GENERATOR: ${{ matrix.generator }}
    steps:
      - uses: actions/checkout@v7
      # Only Linux lacks it.
      - if: startsWith(matrix.os, 'ubuntu')
        run: sudo apt-get install -y libssl-dev
      - uses: actions/cache@v6
        with:
          path: deps
          key: deps-${{ matrix.os }}-${{ hashFiles('deps.txt') }}
      - name: Build and test
        run: |
          cmake -B out -DCMAKE_CXX_STANDARD=${{ matrix.standard }} -DCOVERAGE=${{ matrix.coverage && 'ON' || 'OFF' }}
          cmake --build out
          ctest --test-dir out
      - if: matrix.standard == 20 && github.ref == 'refs/heads/main'
        uses: actions/upload-artifact@v7
        with:
          name: logs-${{ matrix.os }}-${{ matrix.generator }}
          path: out/Testing
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: make lint
