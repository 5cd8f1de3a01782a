description: Installs the cell's CUDA toolkit unless the machine has it, builds a kernel, and exports its paths.
inputs:
  libraries:
    description: Also install cuBLAS and the other libraries, on Linux. They take several gigabytes.
    default: false
runs:
  steps:
    - if: target.cuda-setup.repository
      recipe: apt-repository
      with:
        name: ${{ target.cuda-setup.repository.name }}
        line: ${{ target.cuda-setup.repository.line }}
        key-url: ${{ target.cuda-setup.repository.key-url }}
        key: ${{ target.cuda-setup.repository.key }}

    - if: target.cuda-setup.packages
      recipe: apt-install
      with:
        packages: ${{ target.cuda-setup.packages }}${{ inputs.libraries == 'true' && format(' {0}', target.cuda-setup.libraries) || '' }}

    - name: Install CUDA ${{ target.cuda-setup.version }}
      if: target.cuda-setup.installer
      shell: pwsh
      env:
        INSTALLER: ${{ target.cuda-setup.installer }}
        COMPONENTS: ${{ target.cuda-setup.components }}
      run: |
        $file = "$env:RUNNER_TEMP\cuda.exe"
        Invoke-WebRequest $env:INSTALLER -OutFile $file -MaximumRetryCount 3
        if ((Get-AuthenticodeSignature $file).Status -ne 'Valid') { throw "The installer's signature is not valid." }
        $run = Start-Process $file "-s $env:COMPONENTS" -Wait -PassThru
        if ($run.ExitCode) { throw "The installer failed with $($run.ExitCode)." }

    # nvcc calls plain gcc whatever CXX says, unless it is told otherwise.
    - name: Select CUDA${{ target.cuda-setup.version && format(' {0}', target.cuda-setup.version) }}
      shell: bash
      env:
        ROOT: ${{ target.cuda-setup.root }}
        VERSION: ${{ target.cuda-setup.version }}
        CELL_CXX: ${{ target.cuda-setup.cxx }}
        CELL_FLAGS: ${{ target.cuda-setup.flags }}
        ARCHS: ${{ target.cuda-setup.archs }}
      run: |
        fail() { echo "::error::$*"; exit 1; }
        ROOT=${ROOT:-${CUDA_PATH:-${CUDA_HOME:-}}} #if !target.cuda-setup.root
        [ -n "$ROOT" ] || ROOT=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)")")") #if !target.cuda-setup.root
        [ -x "$ROOT/bin/nvcc" ] || fail "There is no CUDA compiler at $ROOT/bin/nvcc. Give the cell a \`cuda\`, or set CUDA_PATH."
        [[ $("$ROOT/bin/nvcc" --version) == *"release $VERSION"* ]] || fail "$ROOT/bin/nvcc is not CUDA $VERSION." #if target.cuda-setup.version
        read -r host _ <<< "${CUDAHOSTCXX:-${CXX:-$CELL_CXX}}"
        if [ -n "$host" ]; then
          [ "$RUNNER_OS" = Windows ] || host=$(command -v "$host") || fail "The job's C++ compiler is not installed yet."
          export NVCC_PREPEND_FLAGS="-ccbin=$host${NVCC_PREPEND_FLAGS:+ $NVCC_PREPEND_FLAGS}"
          printf '%s\n' "CUDAHOSTCXX=$host" "NVCC_PREPEND_FLAGS=$NVCC_PREPEND_FLAGS" >> "$GITHUB_ENV"
        fi
        cd "$(mktemp -d)"
        printf '%s\n' '__global__ void probe(int *out) { *out = 1; }' 'int main() { probe<<<1, 1>>>(0); }' > probe.cu
        "$ROOT/bin/nvcc" ${CELL_FLAGS:+"$CELL_FLAGS"} ${ARCHS:+"-arch=sm_${ARCHS%%;*}"} probe.cu -o probe || fail "$ROOT/bin/nvcc cannot build a kernel."
        {
          printf '%s\n' "CUDA_PATH=$ROOT" "CUDA_HOME=$ROOT" "CUDAToolkit_ROOT=$ROOT"
          echo "CUDACXX=$ROOT/bin/nvcc$([ "$RUNNER_OS" != Windows ] || echo .exe)"
          echo "CUDAFLAGS=${CUDAFLAGS:+$CUDAFLAGS }$CELL_FLAGS" #if target.cuda-setup.flags
          [ -z "$ARCHS" ] || echo "CUDAARCHS=$ARCHS" #if target.cuda-setup.archs
        } >> "$GITHUB_ENV"
        echo "$ROOT/bin" >> "$GITHUB_PATH"
