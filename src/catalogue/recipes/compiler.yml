description: Installs the cell's compiler, verifies it with the cell's flags, and exports both.
runs:
  steps:
    - if: compiler.repository
      recipe: apt-repository
      with:
        name: ${{ compiler.repository.name }}
        line: ${{ compiler.repository.line }}
        key-url: ${{ compiler.repository.key-url }}
        key: ${{ compiler.repository.key }}

    - if: compiler.packages && compiler.installer == 'apt'
      recipe: apt-install
      with:
        packages: ${{ compiler.packages }}

    - if: compiler.installer == 'msys2'
      recipe: msys2-install
      with:
        packages: ${{ compiler.packages }}

    # The catalogue allows only plain names as packages, so they may stand in a script.
    - if: compiler.installer == 'apk'
      run: apk add --no-cache ${{ compiler.packages }}
      shell: bash

    - if: compiler.installer == 'dnf'
      run: dnf install -y ${{ compiler.packages }}
      shell: bash

    - if: compiler.installer == 'pacman'
      run: pacman -S --noconfirm --needed ${{ compiler.packages }}
      shell: bash

    - name: "Install with Homebrew: ${{ compiler.packages }}"
      if: compiler.packages && compiler.installer == 'brew'
      run: command -v ${{ compiler.cxx }} || brew install ${{ compiler.packages }}
      shell: bash

    - name: Install LLVM ${{ compiler.packages }}
      if: compiler.installer == 'llvm-release'
      shell: pwsh
      env:
        VERSION: ${{ compiler.packages }}
        PLATFORM: ${{ host.arch == 'arm64' && 'woa64' || 'win64' }}
      run: |
        if ((clang -dumpversion) -eq $env:VERSION) { exit }
        $release = "https://github.com/llvm/llvm-project/releases/download/llvmorg-$env:VERSION"
        Invoke-WebRequest "$release/LLVM-$env:VERSION-$env:PLATFORM.exe" -OutFile "$env:RUNNER_TEMP\llvm.exe" -MaximumRetryCount 3
        Add-Content $env:GITHUB_PATH "$env:RUNNER_TEMP\llvm\bin"
        7z x -y "-o$env:RUNNER_TEMP\llvm" "$env:RUNNER_TEMP\llvm.exe"

    - if: compiler.installer == 'emsdk' && host.bare
      recipe: apt-install
      with:
        packages: bzip2 python3 xz-utils

    - name: Install Emscripten ${{ compiler.packages }}
      if: compiler.installer == 'emsdk'
      shell: bash
      env:
        VERSION: ${{ compiler.packages }}
      run: |
        git clone --depth 1 https://github.com/emscripten-core/emsdk "$RUNNER_TEMP/emsdk"
        cd "$RUNNER_TEMP/emsdk"
        ./emsdk install "$VERSION"
        ./emsdk activate "$VERSION"
        printf '%s\n' "$PWD/upstream/emscripten" "$PWD"/node/*/bin >> "$GITHUB_PATH"
        echo "EMSDK=$PWD" >> "$GITHUB_ENV"

    - name: Put Android's NDK on the PATH
      if: compiler.installer == 'ndk'
      shell: bash
      run: echo "$ANDROID_NDK_ROOT/toolchains/llvm/prebuilt/linux-x86_64/bin" >> "$GITHUB_PATH"

    - name: Put ${{ compiler.cxx }} on the PATH
      if: compiler.root
      shell: bash
      env:
        ROOT: ${{ compiler.root }}
      run: |
        echo "$ROOT/bin" >> "$GITHUB_PATH"
        echo "LD_LIBRARY_PATH=$ROOT/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" >> "$GITHUB_ENV"

    - name: Select Xcode
      if: compiler.developer-dir
      shell: bash
      run: echo "DEVELOPER_DIR=${{ compiler.developer-dir }}" >> "$GITHUB_ENV"

    # CMake's default on Windows is Visual Studio's generator, which ignores CC and CXX.
    - name: Enter the Visual Studio environment
      if: compiler.vcvars
      shell: pwsh
      env:
        VCVARS: ${{ compiler.vcvars }}
      run: |
        $vswhere = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
        $env:VCVARSALL = "$(& $vswhere -latest -products * -property installationPath)\VC\Auxiliary\Build\vcvarsall.bat"
        $before = cmd /d /c set
        $after = cmd /d /c 'call "%VCVARSALL%" %VCVARS% 1>&2 && set'
        if ($LASTEXITCODE -or -not ($after -match '^VCToolsVersion=')) { throw "vcvarsall $env:VCVARS failed." }
        $after | Where-Object { $_ -cnotin $before } | Add-Content $env:GITHUB_ENV
        Add-Content $env:GITHUB_ENV CMAKE_GENERATOR=Ninja

    # Git Bash puts its own libstdc++-6.dll ahead of GITHUB_PATH: actions/runner-images#11102.
    - name: Put the compiler's DLLs before Git's
      if: host.os == 'windows' && !compiler.vcvars
      shell: bash
      env:
        CXX: ${{ compiler.cxx }}
      run: |
        { cat "${BASH_ENV:-/dev/null}"; echo; echo "PATH='$(dirname "$(command -v "$CXX")")':\$PATH"; } > "$RUNNER_TEMP/compiler.new"
        mv "$RUNNER_TEMP/compiler.new" "$RUNNER_TEMP/compiler.sh"
        printf '%s\n' "BASH_ENV=$RUNNER_TEMP/compiler.sh" CMAKE_GENERATOR=Ninja >> "$GITHUB_ENV"

    - name: Select the compiler ${{ compiler.cxx }}
      shell: bash
      env:
        CC: ${{ compiler.cc }}
        CXX: ${{ compiler.cxx }}
        EXPECTED: ${{ compiler.check }}
        SDK: ${{ target.sdk }}
        TARGET_FLAGS: ${{ compiler.flags }}
        CELL_CFLAGS: ${{ compiler.cflags }}
        CELL_CXXFLAGS: ${{ compiler.cxxflags }}
        CELL_LDFLAGS: ${{ compiler.ldflags }}
        EXPORTS: ${{ compiler.exports }}
      run: |
        cd "$(mktemp -d)"
        tee probe.c > probe.cpp << END
        #if !($EXPECTED)
        #error This is not the compiler that the job names.
        #elif __cplusplus >= 201103L
        #include <chrono>
        #include <numeric>
        #endif
        int main(void) { return 0; }
        END
        command -v "$CXX" || { CC=${CC%-[0-9]*}; CXX=${CXX%-[0-9]*}; } #if compiler.provided
        TARGET_FLAGS+=${SDK:+ -isysroot $(xcrun --sdk "$SDK" --show-sdk-path)} #if target.sdk
        CC+=${TARGET_FLAGS:+ $TARGET_FLAGS} #if compiler.flags
        CXX+=${TARGET_FLAGS:+ $TARGET_FLAGS} #if compiler.flags
        # shellcheck disable=SC2086 #if compiler.cflags || compiler.ldflags
        $CC${{ anyCell(compiler.cflags) && ' $CELL_CFLAGS' || '' }} probe.c${{ anyCell(compiler.ldflags) && ' $CELL_LDFLAGS' || '' }}
        # shellcheck disable=SC2086 #if compiler.cxxflags || compiler.ldflags
        $CXX${{ anyCell(compiler.cxxflags) && ' $CELL_CXXFLAGS' || '' }} probe.cpp${{ anyCell(compiler.ldflags) && ' $CELL_LDFLAGS' || '' }}
        {
          echo "CC=$CC"
          echo "CXX=$CXX"
          echo "CFLAGS=${CFLAGS:+$CFLAGS }$CELL_CFLAGS" #if compiler.cflags
          echo "CXXFLAGS=${CXXFLAGS:+$CXXFLAGS }$CELL_CXXFLAGS" #if compiler.cxxflags
          echo "LDFLAGS=${LDFLAGS:+$LDFLAGS }$CELL_LDFLAGS" #if compiler.ldflags
          echo "$EXPORTS" #if compiler.exports
        } >> "$GITHUB_ENV"

    - name: Show Wine the compiler's DLLs
      if: target.launcher == 'wine'
      shell: bash
      run: |
        folder_of() { dirname "$($CXX "-print-file-name=$1")"; }
        printf '%s\n' "WINEPATH=$(folder_of libstdc++-6.dll);$(folder_of libwinpthread-1.dll)" WINEDEBUG=-all >> "$GITHUB_ENV"

    - name: Tell CMake the target
      if: compiler.toolchain-file
      shell: bash
      env:
        TOOLCHAIN: ${{ compiler.toolchain-file }}
      run: |
        echo "$TOOLCHAIN" > "$RUNNER_TEMP/toolchain.cmake"
        echo "CMAKE_TOOLCHAIN_FILE=$RUNNER_TEMP/toolchain.cmake" >> "$GITHUB_ENV"
