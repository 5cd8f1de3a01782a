description: Installs Debian packages, unless they are all there.
inputs:
  packages:
    description: Their names, separated by spaces.
    required: true
runs:
  steps:
    - name: "Install with apt: ${{ inputs.packages }}"
      shell: bash
      env:
        PACKAGES: ${{ inputs.packages }}
      run: |
        command -v apt-get > /dev/null || { echo "There is no apt here, so these must be present: $PACKAGES"; exit; } #if host.package-manager != 'apt'
        [ "$(id -u)" != 0 ] || sudo() { env "$@"; } #if !host.full-image && !host.bare
        read -rd '' -a packages <<< "$PACKAGES" || true
        dpkg --status "${packages[@]}" > /dev/null 2>&1 && exit
        sudo apt-get update
        sudo DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${packages[@]}"
