description: Installs the cell's ROCm unless the machine has it, builds a kernel, and exports its paths.
inputs:
  gpu:
    description: The processor to build the test kernel for, if the cell has no `gpu`. By default hipcc asks the machine.
runs:
  steps:
    - if: target.rocm-setup.repository
      recipe: apt-repository
      with:
        name: ${{ target.rocm-setup.repository.name }}
        line: ${{ target.rocm-setup.repository.line }}
        key-url: ${{ target.rocm-setup.repository.key-url }}
        key: ${{ target.rocm-setup.repository.key }}

    # Ubuntu has packages of the same names, with higher version numbers.
    - name: Prefer AMD's packages
      if: target.rocm-setup.repository
      shell: bash
      run: |
        printf '%s\n' 'Package: *' 'Pin: release o=repo.radeon.com' 'Pin-Priority: 600' | sudo tee /etc/apt/preferences.d/rocm

    - if: target.rocm-setup.packages
      recipe: apt-install
      with:
        packages: ${{ target.rocm-setup.packages }}

    - name: Select ROCm${{ target.rocm-setup.version && format(' {0}', target.rocm-setup.version) }}
      shell: bash
      env:
        VERSION: ${{ target.rocm-setup.version }}
        GPU: ${{ target.rocm-setup.archs || inputs.gpu }}
        CELL_FLAGS: ${{ target.rocm-setup.flags }}
      run: |
        fail() { echo "::error::$*"; exit 1; }
        root=${ROCM_PATH:-/opt/rocm}
        [ -x "$root/bin/hipcc" ] || fail "There is no HIP compiler at $root/bin/hipcc. Give the cell a \`rocm\`, or set ROCM_PATH."
        [ -z "$VERSION" ] || [[ $(cat "$root/.info/version") == "$VERSION"* ]] || fail "$root is not ROCm $VERSION." #if target.rocm-setup.version
        [ -x "$root/llvm/bin/ld.lld" ] || command -v ld.lld || fail "There is no ld.lld in $root/llvm/bin or on the PATH, and AMD GPU code needs it."
        cd "$(mktemp -d)"
        printf '%s\n' '#include <hip/hip_runtime.h>' '__global__ void probe(int *out) { *out = 1; }' \
          'int main() { probe<<<1, 1>>>(nullptr); }' > probe.hip
        ROCM_PATH=$root "$root/bin/hipcc" ${CELL_FLAGS:+"$CELL_FLAGS"} ${GPU:+"--offload-arch=$GPU"} probe.hip -o probe || fail "$root/bin/hipcc cannot build a kernel."
        {
          printf '%s\n' "ROCM_PATH=$root" "HIP_PATH=$root" "CMAKE_PREFIX_PATH=$root${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
          echo "HIPFLAGS=${HIPFLAGS:+$HIPFLAGS }$CELL_FLAGS${GPU:+ --offload-arch=$GPU}" #if target.rocm-setup.archs || target.rocm-setup.flags
          [ -z "$GPU" ] || echo "GPU_TARGETS=${GPU//,/;}" #if target.rocm-setup.archs
        } >> "$GITHUB_ENV"
        echo "$root/bin" >> "$GITHUB_PATH"
