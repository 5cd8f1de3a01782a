name: Regenerate workflows

# The commit made here changes none of these paths, so it never starts this workflow again.
on:
  push:
    branches: ["**"]
    paths:
      - @PROJECT@matrix.toml
      - "@TEMPLATES@/**"
  workflow_dispatch:

permissions: {}

concurrency:
  group: regenerate-workflows-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # This job has no secret, so whatever it runs can only make a patch.
  make-patch:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      changed: ${{ steps.patch.outputs.changed }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Generate
        uses: @ACTION@
        with:
          command: @DIRECTORY@generate --keep-bumps
      - name: Make a patch
        id: patch
        shell: bash
        run: |
          git add --all -- '@WORKFLOWS@'
          git ls-files -z --cached --others -- '@PROJECT@matrix.lock' | xargs -0r git add --
          git diff --cached --no-renames --binary -- '@WORKFLOWS@' '@PROJECT@matrix.lock' > "$RUNNER_TEMP/workflows.patch"
          if [ -s "$RUNNER_TEMP/workflows.patch" ]; then echo changed=true >> "$GITHUB_OUTPUT"; fi
      - if: steps.patch.outputs.changed == 'true'
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: workflows-patch
          path: ${{ runner.temp }}/workflows.patch
          overwrite: true

  # This job has the secret, so it runs none of the repository's code.
  push-patch:
    needs: make-patch
    if: needs.make-patch.outputs.changed == 'true' && github.ref_type == 'branch'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    # GitHub creates it on first use. A secret stored in it is hidden from every other job.
    environment: matrixgen
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: workflows-patch
          path: ${{ runner.temp }}/patch
      - name: Commit the patch, if it changes only workflows
        shell: bash
        run: |
          git apply --cached --whitespace=nowarn "$RUNNER_TEMP/patch/workflows.patch"
          git diff --cached --raw --no-renames -z > "$RUNNER_TEMP/changes"
          while read -r -d '' _ mode _ && IFS= read -r -d '' path; do
            case $mode:$path in
              100644:'@PROJECT@matrix.lock' | 000000:'@PROJECT@matrix.lock') continue ;;
              *:'@WORKFLOWS@'/*/*) ;;
              100644:'@WORKFLOWS@'/*.y*ml | 100755:'@WORKFLOWS@'/*.y*ml | 000000:'@WORKFLOWS@'/*.y*ml) continue ;;
            esac
            printf '::error::The patch changes %q, which is not a workflow file.\n' "$path"
            exit 1
          done < "$RUNNER_TEMP/changes"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message 'Regenerate workflows'
      # GITHUB_TOKEN cannot push workflow files, whatever its permissions.
      - name: Push, or say how to apply the patch
        shell: bash
        env:
          TOKEN: ${{ secrets.MATRIXGEN_TOKEN }}
        run: |
          if [ -z "$TOKEN" ]; then
            apply="gh run download $GITHUB_RUN_ID --name workflows-patch && git apply workflows.patch"
            echo "::warning::The workflows are stale, and there is no secret MATRIXGEN_TOKEN to push with. Run: $apply"
            printf '%s\n' '### Workflows are out of date' 'There is no secret MATRIXGEN_TOKEN to push with. Run this, and commit:' \
              '' "    $apply" >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
          echo "::add-mask::$credentials"
          GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader GIT_CONFIG_VALUE_0="Authorization: Basic $credentials" \
            git push origin "HEAD:$GITHUB_REF"
