description: Installs OpenCL's headers and loader, finds flags that link, and exports them.
inputs:
  runtime:
    description: Also install PoCL, a CPU device, on Linux.
    default: false
runs:
  steps:
    - if: host.os == 'linux'
      recipe: apt-install
      with:
        packages: ocl-icd-opencl-dev${{ inputs.runtime == 'true' && ' pocl-opencl-icd' || '' }}

    - if: host.msystem
      recipe: msys2-install
      with:
        packages: ${{ host.msys2-packages }}-opencl-headers ${{ host.msys2-packages }}-opencl-icd

    - name: Install OpenCL with vcpkg
      if: host.os == 'windows' && !host.msystem
      shell: pwsh
      env:
        TRIPLET: ${{ target.arch == 'x86_64' && 'x64' || target.arch }}-windows
      run: |
        vcpkg install --classic "opencl:$env:TRIPLET"
        if ($LASTEXITCODE) { throw 'vcpkg could not install OpenCL.' }
        $prefix = "$env:VCPKG_INSTALLATION_ROOT/installed/$env:TRIPLET" -replace '\\', '/'
        Add-Content $env:GITHUB_ENV "OpenCL_ROOT=$prefix"
        Add-Content $env:GITHUB_PATH "$prefix/bin"

    - name: Link OpenCL as a framework
      if: host.os == 'macos'
      shell: bash
      run: |
        cd "$(mktemp -d)"
        read -ra cc <<< "${CC:-cc}"
        printf '%s\n' '#include <OpenCL/cl.h>' 'int main(void) { cl_uint n; return clGetPlatformIDs(0, 0, &n); }' > probe.c
        "${cc[@]}" -DCL_SILENCE_DEPRECATION probe.c -framework OpenCL || { echo "::error::OpenCL does not link as a framework."; exit 1; }
        printf '%s\n' OPENCL_CFLAGS=-DCL_SILENCE_DEPRECATION 'OPENCL_LIBS=-framework OpenCL' >> "$GITHUB_ENV"

    - name: Find flags that link OpenCL
      if: host.os != 'macos'
      shell: bash
      env:
        PATH_SEPARATOR: ${{ host.os == 'windows' && ';' || ':' }}
      run: |
        cd "$(mktemp -d)"
        read -ra cc <<< "${CC:-cc}"
        printf '%s\n' '#define CL_TARGET_OPENCL_VERSION 120' '#include <CL/cl.h>' \
          'int main(void) { cl_uint n; return clGetPlatformIDs(0, 0, &n); }' > probe.c
        cat > CMakeLists.txt <<'END'
        cmake_minimum_required(VERSION 3.12)
        project(probe C)
        find_package(OpenCL REQUIRED)
        file(WRITE "${CMAKE_BINARY_DIR}/found" "${OpenCL_INCLUDE_DIR}\n${OpenCL_LIBRARY}\n")
        END
        if cmake -S . -B search > search.log 2>&1 && { read -r headers && read -r library; } < <(tr -d '\r' < search/found) &&
          "${cc[@]}" "-I$headers" probe.c "$library"; then
          echo "CMake's search finds $library."
          libs=$library
        else
          echo "CMake's search failed, so falling back to plain -lOpenCL."
          tail -n 20 search.log
          headers=${OpenCL_ROOT:+$OpenCL_ROOT/include}
          case ${cc[0]} in
            cl | clang-cl) plain=("${OpenCL_ROOT:+$OpenCL_ROOT/lib/}OpenCL.lib") ;;
            *) plain=(${OpenCL_ROOT:+"-L$OpenCL_ROOT/lib"} -lOpenCL) ;;
          esac
          "${cc[@]}" ${headers:+"-I$headers"} probe.c "${plain[@]}" ||
            { echo "::error::OpenCL does not link, with CMake's search or with ${plain[*]}. Install its headers and loader."; exit 1; }
          libs=${plain[*]}
          # The compiler knows where they are, so ask it, and tell CMake.
          headers=${headers:-$("${cc[@]}" -E probe.c | sed -n 's|^#.* "\(.*\)/CL/cl\.h".*|\1|p' | sed -n 1p)}
          library=${OpenCL_ROOT:+$OpenCL_ROOT/lib/OpenCL.lib}
          for name in libOpenCL.so libOpenCL.dll.a libOpenCL.a; do
            [ -f "$library" ] || library=$("${cc[@]}" "-print-file-name=$name" | tr -d '\r')
          done
        fi
        # Naming a folder that is searched anyway would upset the order of the standard headers.
        cflags=
        "${cc[@]}" -c probe.c > /dev/null 2>&1 || cflags=-I$headers
        {
          echo "OPENCL_CFLAGS=$cflags"
          echo "OPENCL_LIBS=$libs"
          echo "CMAKE_INCLUDE_PATH=$headers${CMAKE_INCLUDE_PATH:+$PATH_SEPARATOR$CMAKE_INCLUDE_PATH}"
          echo "CMAKE_LIBRARY_PATH=$(dirname "$library")${CMAKE_LIBRARY_PATH:+$PATH_SEPARATOR$CMAKE_LIBRARY_PATH}"
        } >> "$GITHUB_ENV"
