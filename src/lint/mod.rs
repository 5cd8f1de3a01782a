//! Finds jobs that cannot work, or that test less than they say.
//!
//! The rules see only finished jobs, so the same ones judge a plain workflow and what a template generates.
//! A rule that is not sure stays silent.

pub mod allow;
pub mod cell_keys;
pub mod compiler_use;
pub mod finding;
pub mod invocation;
pub mod linter;
pub mod matrix_use;
pub mod reading;
pub mod rules;
pub mod subject;
pub mod upload;
