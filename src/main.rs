//! The `matrixgen` command.

#![cfg_attr(all(quick_start, not(test)), no_main)]

#[cfg(quick_start)]
mod quick_start;

#[cfg(not(all(quick_start, not(test))))]
fn main() -> std::process::ExitCode {
    matrixgen::run().into()
}
