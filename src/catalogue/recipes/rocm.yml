description: Finds the runner's ROCm, checks that HIP and lld work, and exports its paths.
inputs:
  gpu:
    description: The processor to build the test kernel for, such as gfx90a. By default hipcc asks the machine.
runs:
  steps:
    - name: Find ROCm
      shell: bash
      env:
        GPU: ${{ inputs.gpu }}
      run: |
        fail() { echo "::error::$*"; exit 1; }
        root=${ROCM_PATH:-/opt/rocm}
        [ -x "$root/bin/hipcc" ] || fail "There is no HIP compiler at $root/bin/hipcc. Install ROCm, or set ROCM_PATH."
        [ -x "$root/llvm/bin/ld.lld" ] || command -v ld.lld || fail "There is no ld.lld in $root/llvm/bin or on the PATH, and AMD GPU code needs it."
        cd "$(mktemp -d)"
        printf '%s\n' '#include <hip/hip_runtime.h>' '__global__ void probe(int *out) { *out = 1; }' \
          'int main() { probe<<<1, 1>>>(nullptr); }' > probe.hip
        ROCM_PATH=$root "$root/bin/hipcc" ${GPU:+"--offload-arch=$GPU"} probe.hip -o probe || fail "$root/bin/hipcc cannot build a kernel."
        printf '%s\n' "ROCM_PATH=$root" "HIP_PATH=$root" "CMAKE_PREFIX_PATH=$root${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}" >> "$GITHUB_ENV"
        echo "$root/bin" >> "$GITHUB_PATH"
