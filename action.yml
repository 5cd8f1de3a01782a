name: matrixgen
description: Builds matrixgen from this action's own checkout, caches the binary, and runs a command.

inputs:
  command:
    description: The arguments, separated by spaces, such as `check` or `-C ci generate`.
    default: check

runs:
  using: composite
  steps:
    # The key comes from the sources, so it is right for a branch, a tag, a commit and `./` alike.
    - name: Identify this version of matrixgen
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        folder=$RUNNER_TEMP/matrixgen-$digest
        printf '%s\n' "key=matrixgen-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" "folder=$folder" >> "$GITHUB_OUTPUT"
        if [ -d "$folder/bin" ]; then echo present=true >> "$GITHUB_OUTPUT"; fi

    - id: restore
      if: steps.version.outputs.present != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.version.outputs.folder }}
        key: ${{ steps.version.outputs.key }}

    # From the action's folder, so that the calling repository's toolchain file and Cargo settings do not apply.
    - name: Build matrixgen
      id: build
      if: steps.version.outputs.present != 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        FOLDER: ${{ steps.version.outputs.folder }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$FOLDER" --target-dir "${CARGO_TARGET_DIR:-$RUNNER_TEMP/matrixgen-target}"

    # Saved now, since the cache action's own last step is skipped when the command fails.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.version.outputs.folder }}
        key: ${{ steps.version.outputs.key }}

    - name: Run matrixgen
      shell: bash
      env:
        FOLDER: ${{ steps.version.outputs.folder }}
        COMMAND: ${{ inputs.command }}
      run: |
        read -ra arguments <<< "$COMMAND"
        "$FOLDER/bin/matrixgen" "${arguments[@]}"
