//! One rule to a file. `all` lists them, and `docs/lint.md` has an example of each.

pub mod all;
mod artifact_name;
mod duplicate_artifact;
mod gcc_on_macos;
mod identical_cells;
mod impossible_comparison;
mod linux_only;
mod missing_compiler;
mod missing_generator;
mod missing_xcode;
mod misspelt_key;
mod node_cannot_start;
mod overwritten_include;
pub mod retired_runner;
mod shared_concurrency;
mod submodules_without_git;
mod two_hosted_labels;
mod unknown_key;
mod unread_key;
mod unsupported_flag;
mod workflow_concurrency;
mod wrong_processor;
