name: Check workflows

# There is no path filter, since a required check that is filtered out stays pending for ever.
on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  workflows-are-current:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The parent of this merge commit is the branch that it goes into.
          fetch-depth: 2
      - name: Check that the workflows are current
        uses: @ACTION@
        with:
          command: @DIRECTORY@check
      - name: Show what changes for the jobs
        if: ${{ !cancelled() }}
        continue-on-error: true
        uses: @ACTION@
        with:
          command: @DIRECTORY@diff HEAD^
