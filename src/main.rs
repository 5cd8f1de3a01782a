//! The `matrixgen` command.

fn main() -> std::process::ExitCode {
    matrixgen::run().into()
}
