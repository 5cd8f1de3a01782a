//! Text and trees: where something was written, what it says, and how to write or edit it.

pub mod caseless;
mod convert;
pub mod edits;
mod expect;
mod json;
pub mod number;
pub mod size;
pub mod source;
pub mod toml;
pub mod tree;
pub mod yaml;
