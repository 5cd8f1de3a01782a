description: Finds the runner's CUDA toolkit, checks that its compiler works, and exports its paths.
runs:
  steps:
    - name: Find CUDA
      shell: bash
      env:
        CELL_CXX: ${{ compiler.named-cxx }}
      run: |
        fail() { echo "::error::$*"; exit 1; }
        root=${CUDA_PATH:-${CUDA_HOME:-}}
        if [ -z "$root" ] && nvcc=$(command -v nvcc); then root=$(dirname "$(dirname "$(readlink -f "$nvcc")")"); fi
        root=${root:-/usr/local/cuda}
        [ -x "$root/bin/nvcc" ] || fail "There is no CUDA compiler at $root/bin/nvcc. Install the toolkit, or set CUDA_PATH."
        # nvcc calls plain gcc whatever CXX says, unless it is told otherwise.
        read -r host _ <<< "${CUDAHOSTCXX:-${CXX:-$CELL_CXX}}"
        if [ -n "$host" ]; then
          [ "$RUNNER_OS" = Windows ] || host=$(command -v "$host") || fail "The job's C++ compiler is not installed yet."
          export NVCC_PREPEND_FLAGS="-ccbin=$host${NVCC_PREPEND_FLAGS:+ $NVCC_PREPEND_FLAGS}"
          printf '%s\n' "CUDAHOSTCXX=$host" "NVCC_PREPEND_FLAGS=$NVCC_PREPEND_FLAGS" >> "$GITHUB_ENV"
        fi
        cd "$(mktemp -d)"
        printf '%s\n' '__global__ void probe(int *out) { *out = 1; }' 'int main() { probe<<<1, 1>>>(nullptr); }' > probe.cu
        "$root/bin/nvcc" probe.cu -o probe || fail "$root/bin/nvcc cannot build a kernel. It may not support this machine's C++ compiler."
        "$root/bin/nvcc" --version
        printf '%s\n' "CUDA_PATH=$root" "CUDA_HOME=$root" "CUDAToolkit_ROOT=$root" "CUDACXX=$root/bin/nvcc" >> "$GITHUB_ENV"
        echo "$root/bin" >> "$GITHUB_PATH"
