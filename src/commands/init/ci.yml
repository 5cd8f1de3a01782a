name: CI

on:
  push:
    branches: [main, master]
  pull_request:
  merge_group:
@NIGHTLY@

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix: build
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
@STEPS@

  # Require this one check in branch protection. It stays when the matrix changes.
  ci-passed:
    gate: true
