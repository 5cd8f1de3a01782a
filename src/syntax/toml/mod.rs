//! TOML into the tree, and values as TOML.

pub mod read;
pub mod write;
