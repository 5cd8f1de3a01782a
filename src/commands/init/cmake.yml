      - recipe: compiler
      - run: cmake -S . -B build -DCMAKE_BUILD_TYPE=${{ matrix.config }}
      - run: cmake --build build --parallel 4
      - if: target.runnable
        run: |
          cd build
          ctest --output-on-failure --no-tests=error
