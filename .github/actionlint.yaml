# Labels that actionlint 1.7.12 does not know: one retired, the others newer than it is.
self-hosted-runner:
  labels:
    - macos-13
    - ubuntu-26.04
    - ubuntu-26.04-arm
    - windows-11-vs2026-arm
    - xcode-27
    - xcode-27-xlarge
    # The machines of examples/gpu-backends.
    - cuda
    - rocm
