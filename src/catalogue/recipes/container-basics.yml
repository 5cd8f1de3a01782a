description: Gives a stock container git, make and CMake. It comes first in a job, so that the checkout is a real clone.
runs:
  steps:
    - name: Install the basics with apt
      if: host.bare && host.package-manager == 'apt'
      shell: sh
      env:
        DEBIAN_FRONTEND: noninteractive
      run: |
        apt-get update
        apt-get install -y --no-install-recommends ca-certificates cmake curl git gnupg make ninja-build pkg-config sudo
        git config --system --add safe.directory "$GITHUB_WORKSPACE"

    # The container's own would ignore the toolchain file, and let `ctest --test-dir` pass without running a test.
    - name: Install a CMake that is new enough
      if: host.bare && host.old-cmake
      shell: sh
      env:
        DEBIAN_FRONTEND: noninteractive
      run: |
        apt-get install -y --no-install-recommends python3-venv
        python3 -m venv /opt/cmake
        /opt/cmake/bin/pip install --upgrade pip
        /opt/cmake/bin/pip install --only-binary :all: 'cmake >= 3.21, < 4'
        ln -sf /opt/cmake/bin/cmake /opt/cmake/bin/ctest /opt/cmake/bin/cpack /usr/local/bin

    - name: Install the basics with apk
      if: host.bare && host.package-manager == 'apk'
      shell: sh
      run: |
        apk add --no-cache bash cmake git make pkgconf samurai sudo
        git config --system --add safe.directory "$GITHUB_WORKSPACE"

    - name: Install the basics with dnf
      if: host.bare && host.package-manager == 'dnf'
      shell: sh
      run: |
        dnf install -y cmake findutils git make pkgconf sudo
        git config --system --add safe.directory "$GITHUB_WORKSPACE"

    - name: Install the basics with pacman
      if: host.bare && host.package-manager == 'pacman'
      shell: sh
      run: |
        pacman -Syu --noconfirm --needed cmake git make ninja pkgconf sudo
        git config --system --add safe.directory "$GITHUB_WORKSPACE"
