description: Adds an apt repository, and trusts one key for it.
inputs:
  name:
    description: A name for its files.
    required: true
  line:
    description: Its address, suite and components, as in sources.list.
    required: true
  key-url:
    description: Where its signing key can be fetched.
    required: true
  key:
    description: That key's fingerprint. Any other key that the address serves is not trusted.
    required: true
runs:
  steps:
    - name: "Add the apt repository ${{ inputs.name }}"
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        LINE: ${{ inputs.line }}
        KEY_URL: ${{ inputs.key-url }}
        KEY: ${{ inputs.key }}
      run: |
        cd "$(mktemp -d)"
        curl --fail --silent --show-error --location --retry 3 "$KEY_URL" | gpg --homedir . --no-autostart --import
        gpg --homedir . --export "$KEY" > key.gpg
        [ -s key.gpg ] || { echo "::error::The repository's key is not the expected one."; exit 1; }
        sudo install -D -m 644 key.gpg "/etc/apt/keyrings/$NAME.gpg"
        echo "deb [signed-by=/etc/apt/keyrings/$NAME.gpg] $LINE" | sudo tee "/etc/apt/sources.list.d/$NAME.list"
