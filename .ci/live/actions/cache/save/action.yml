name: save
description: Copies a folder to $CACHE.
inputs: {key: {}, path: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "$CACHE" && cp -r "${{ inputs.path }}" "$CACHE/${{ inputs.key }}"
