name: restore
description: Copies a folder from $CACHE.
inputs: {key: {}, path: {}}
outputs:
  cache-hit:
    value: ${{ steps.copy.outputs.hit }}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      run: if [ -d "$CACHE/${{ inputs.key }}" ]; then cp -r "$CACHE/${{ inputs.key }}" "${{ inputs.path }}"; echo hit=true >> "$GITHUB_OUTPUT"; fi
