# Both always run: a deleted template changes the output too, and pre-commit passes no deleted file.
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
