description: Installs the cell's compiler, exports CC and CXX, and verifies its family, version and target.
runs:
  steps:
    - if: host.bare
      recipe: apt-install
      with:
        packages: ca-certificates cmake curl git make ninja-build pkg-config sudo

    - if: compiler.installer == 'apt'
      recipe: apt-install
      with:
        packages: ${{ compiler.packages }}

    - if: compiler.installer == 'msys2'
      recipe: msys2-install
      with:
        packages: ${{ compiler.packages }}

    - name: Install ${{ compiler.packages }}
      if: compiler.installer == 'brew'
      shell: bash
      env:
        COMMAND: ${{ compiler.cxx }}
        FORMULA: ${{ compiler.packages }}
      run: command -v "$COMMAND" || brew install "$FORMULA"

    - name: Enter the Visual Studio environment
      if: compiler.vcvars
      shell: pwsh
      env:
        VCVARS: ${{ compiler.vcvars }}
      run: |
        $vswhere = Join-Path ${env:ProgramFiles(x86)} 'Microsoft Visual Studio\Installer\vswhere.exe'
        $installation = & $vswhere -latest -products '*' -property installationPath
        if (-not $installation) { throw 'vswhere finds no Visual Studio.' }
        $env:VCVARSALL = Join-Path $installation 'VC\Auxiliary\Build\vcvarsall.bat'
        $lines = cmd /d /c 'call "%VCVARSALL%" %VCVARS% 1>&2 && set'
        if ($LASTEXITCODE -or -not ($lines -match '^VCToolsVersion=')) { throw "vcvarsall $env:VCVARS failed." }
        foreach ($line in $lines) {
          $name, $value = $line -split '=', 2
          if ($name -and $value -and $value -cne [Environment]::GetEnvironmentVariable($name)) {
            Add-Content $env:GITHUB_ENV "$name=$value"
          }
        }

    - name: Select ${{ compiler.family }} for ${{ target.arch }}
      shell: bash
      env:
        C_COMPILER: ${{ compiler.cc }}
        CXX_COMPILER: ${{ compiler.cxx }}
        TARGET_FLAGS: ${{ compiler.flags }}
        TARGET_MACROS: ${{ target.macros }}
        # clang-cl is Clang behind another command line, and reports itself so.
        EXPECTED: ${{ compiler.family == 'clang-cl' && 'clang' || compiler.family }} ${{ compiler.version-pattern }}
      run: |
        cd "$(mktemp -d)"
        fail() { echo "::error::$*"; exit 1; }
        printf '%s\n' '#if defined(__apple_build_version__)' 'this_is apple-clang __clang_major__' \
          '#elif defined(__clang__)' 'this_is clang __clang_major__' '#elif defined(_MSC_VER)' 'this_is msvc _MSC_VER' \
          '#elif defined(__GNUC__)' 'this_is gcc __GNUC__' '#endif' | tee identity.c > identity.cpp
        printf '%s\n' '#if defined(_M_ARM64)' '#define __aarch64__ 1' '#elif defined(_M_X64)' '#define __x86_64__ 1' \
          '#elif defined(_M_IX86)' '#define __i386__ 1' '#endif' "#if !(${TARGET_MACROS// / || })" \
          '#error This compiler builds for another processor.' '#endif' 'int main(void) { return 0; }' | tee target.c > target.cpp
        ${{ target.sdk && format('TARGET_FLAGS="$TARGET_FLAGS -isysroot $(xcrun --sdk {0} --show-sdk-path)"
        ', target.sdk) || '' }}read -ra flags <<< "$TARGET_FLAGS"
        select_compiler() {
          local command=$2 found
          command -v "$command" >/dev/null || command=${command%-[0-9]*}
          command -v "$command" || fail "$2 is not on the PATH."
          found=$("$command" -E "identity.$3" | tr -d '\r' | sed -n 's/^ *this_is  *//p')
          # shellcheck disable=SC2053
          [[ $found == $EXPECTED ]] || fail "$command is ${found:-an unknown compiler}, but this job is for $EXPECTED."
          "$command" "${flags[@]}" "target.$3" || fail "$command cannot build for this job's target."
          echo "$1=$command${TARGET_FLAGS:+ $TARGET_FLAGS}" >> "$GITHUB_ENV"
        }
        select_compiler CC "$C_COMPILER" c
        select_compiler CXX "$CXX_COMPILER" cpp

    # CMake's default on Windows is Visual Studio's generator, which ignores CC and CXX.
    - name: Have CMake use that compiler
      if: host.os == 'windows'
      shell: bash
      run: echo CMAKE_GENERATOR=Ninja >> "$GITHUB_ENV"

    - name: Tell CMake the architectures
      if: host.os == 'macos' && compiler.flags
      shell: bash
      env:
        ARCHITECTURES: ${{ target.osx-architectures }}
      run: echo "CMAKE_OSX_ARCHITECTURES=$ARCHITECTURES" >> "$GITHUB_ENV"

    - name: Tell CMake the target
      if: target.cross
      shell: bash
      env:
        TOOLCHAIN: |
          set(CMAKE_SYSTEM_NAME ${{ case(target.os == 'linux', 'Linux', target.os == 'macos', 'Darwin', target.os == 'ios', 'iOS', 'Windows') }})
          set(CMAKE_SYSTEM_PROCESSOR ${{ target.arch == 'universal' && host.arch || target.processor }})${{ target.sdk && format('
          set(CMAKE_OSX_SYSROOT {0})', target.sdk) || '' }}${{ target.launcher && format('
          set(CMAKE_CROSSCOMPILING_EMULATOR {0})', target.launcher) || '' }}
      run: |
        echo "$TOOLCHAIN" > "$RUNNER_TEMP/toolchain.cmake"
        echo "CMAKE_TOOLCHAIN_FILE=$RUNNER_TEMP/toolchain.cmake" >> "$GITHUB_ENV"
