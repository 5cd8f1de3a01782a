name: Release

# It releases the version in Cargo.toml. The tag is made here, since its commit has to record the binaries.
on: workflow_dispatch

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    timeout-minutes: 30
    strategy:
      matrix: release
    env:
      # Linked statically, the Linux binaries run on any distribution, and the Windows one needs no runtime.
      RUSTFLAGS: ${{ target.os != 'macos' && '-C target-feature=+crt-static' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup target add ${{ target.triple }}
      - name: Build the binary and its wheel
        run: pipx run 'maturin==1.17.3' build --release --target ${{ target.triple }} --out dist${{ target.os == 'linux' && ' --compatibility manylinux2014' || '' }}
      - name: Pack
        run: |
          unzip -j dist/*.whl '*/scripts/matrixgen${{ target.exe }}'
          tar -czf dist/matrixgen-${{ target.triple }}.tar.gz matrixgen${{ target.exe }} README.md LICENSE-MIT LICENSE-APACHE
      - name: Check this repository's workflows with the new binary
        if: target.runnable
        run: ${{ target.launcher }} ./matrixgen${{ target.exe }} check
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: matrixgen-${{ target.triple }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Tag a commit that records the files, and create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          tools/release/record dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag"
          (cd dist && sha256sum -- *.tar.gz *.whl > SHA256SUMS)
          git add RELEASE
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "Release $tag"
          gh auth setup-git
          git push origin "HEAD:refs/tags/$tag"
          gh release create "$tag" --verify-tag --generate-notes -- dist/*
