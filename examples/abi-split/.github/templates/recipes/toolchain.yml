description: The compiler, in an image that the catalogue knows or in AlmaLinux.
runs:
  steps:
    - if: matrix.base == 'almalinux'
      run: dnf install -y cmake gcc-c++ make python3 tar
    - recipe: apt-install
      if: host.bare
      with:
        packages: python3
    - recipe: compiler
