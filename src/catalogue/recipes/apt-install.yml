description: Installs those Debian packages that are missing.
inputs:
  packages:
    description: Their names, separated by spaces.
    required: true
runs:
  steps:
    - name: Install ${{ inputs.packages }}
      shell: bash
      env:
        PACKAGES: ${{ inputs.packages }}
      run: |
        command -v apt-get >/dev/null || { echo "There is no apt here, so these must be present: $PACKAGES"; exit 0; }
        missing=()
        for package in $PACKAGES; do
          [ "$(dpkg-query -W -f "\${db:Status-Status}" "$package" 2>/dev/null)" = installed ] || missing+=("$package")
        done
        [ "${#missing[@]}" != 0 ] || exit 0
        apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o Acquire::Retries=3)
        [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
        "${apt[@]}" update
        "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
