//! Mistakes that show once a job is filled in for a cell. Each has a file, and `all` lists them.

pub mod all;
pub mod artifacts;
pub mod cores;
pub mod machine;
pub mod msys2;
pub mod retired_runners;
pub mod subject;
mod toolchain;
