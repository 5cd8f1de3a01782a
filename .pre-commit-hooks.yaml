- id: matrixgen-lint
  name: matrixgen lint
  description: Finds jobs that cannot work, or that test less than they say.
  language: rust
  entry: matrixgen lint
  files: ^\.github/workflows/[^/]+\.ya?ml$
  require_serial: true

# These two always run: a deleted template changes the output too, and pre-commit passes no deleted file.
- id: matrixgen-check
  name: matrixgen check
  description: Fails if the generated workflows are stale.
  language: rust
  entry: matrixgen check
  always_run: true
  pass_filenames: false

- id: matrixgen-generate
  name: matrixgen generate
  description: Regenerates the workflows.
  language: rust
  entry: matrixgen generate
  always_run: true
  pass_filenames: false
