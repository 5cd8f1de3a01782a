name: download-artifact
description: Copies an artifact from $STORE, or from $FORGED if a test has put one there.
inputs: {name: {}, path: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "${{ inputs.path }}" && cp "${FORGED:-$STORE/${{ inputs.name }}}"/* "${{ inputs.path }}"
