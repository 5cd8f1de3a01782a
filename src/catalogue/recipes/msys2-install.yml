description: Installs packages into the runner's MSYS2, and puts the cell's environment on the PATH.
inputs:
  packages:
    description: Their full names, separated by spaces.
    required: true
runs:
  steps:
    # Git Bash and MSYS2 have rival runtimes, so one must not start the other.
    - name: "Install with pacman: ${{ inputs.packages }}"
      shell: pwsh
      env:
        MSYSTEM: ${{ host.msystem }}
        PACKAGES: ${{ inputs.packages }}
      run: |
        $root = if ($env:MSYS2_ROOT) { $env:MSYS2_ROOT } else { 'C:\msys64' }
        if (-not (Test-Path $root)) { choco install msys2 -y --no-progress --params "/InstallDir:$root /NoPath" } #if host.arch == 'arm64'
        & "$root\usr\bin\bash.exe" -lc "pacman -Sy --noconfirm --needed $env:PACKAGES"
        if ($LASTEXITCODE) { throw "pacman could not install $env:PACKAGES." }
        Add-Content $env:GITHUB_PATH "$root\$($env:MSYSTEM.ToLower())\bin"
