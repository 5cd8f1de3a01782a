//! `list`, in each of its formats.

pub mod graph;
pub mod grid;
pub mod listing;
