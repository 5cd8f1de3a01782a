name: checkout
description: Clones $ORIGIN.
runs:
  using: composite
  steps:
    - shell: bash
      run: git clone --quiet "$ORIGIN" . && git checkout --quiet --detach "$GITHUB_SHA"
