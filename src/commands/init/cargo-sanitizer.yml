- if: matrix.sanitize
  env:
    FLAG: -Zsanitizer=${{ matrix.sanitize }}
  run: printf '%s\n' "RUSTFLAGS=$FLAG" "RUSTDOCFLAGS=$FLAG" CARGO_BUILD_TARGET=${{ target.triple }} >> "$GITHUB_ENV"
