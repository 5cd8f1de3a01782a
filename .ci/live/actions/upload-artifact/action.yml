name: upload-artifact
description: Copies one file to $STORE.
inputs: {name: {}, path: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "$STORE/${{ inputs.name }}" && cp "${{ inputs.path }}" "$STORE/${{ inputs.name }}"
