//! Mistakes that show once a job is filled in for a cell. Each has a file, and `all` lists them.

pub mod all;

pub mod cores;
pub mod inline_matrix;
pub mod linting;
pub mod machine;
pub mod msys2;

pub mod subject;
mod toolchain;
