//! `explain`: what a check runs, or why cells with some values exist or do not.

pub mod cells;
pub mod checks;
