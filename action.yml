name: matrixgen
description: Runs matrixgen. It downloads and verifies the released binary of its own version, or else builds one.

inputs:
  command:
    description: The arguments, separated by spaces, such as `check` or `-C ci generate`.
    default: check

runs:
  using: composite
  steps:
    # The key comes from the sources, so it is right for a branch, a tag, a commit and `./` alike.
    - name: Get the released binary
      id: version
      shell: bash
      run: |
        digest=$(bash "$GITHUB_ACTION_PATH/tools/release/source-digest")
        folder=$RUNNER_TEMP/matrixgen-$digest
        printf '%s\n' "key=matrixgen-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" "folder=$folder" >> "$GITHUB_OUTPUT"
        [ -d "$folder/bin" ] || bash "$GITHUB_ACTION_PATH/tools/release/download" "$folder"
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
