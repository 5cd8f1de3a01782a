//! Edits to the user's sources that keep them current: action versions and runner labels.

pub mod actions;
mod behaviour;
pub mod edits;
mod relabel;
mod renaming;
pub mod upgrade;
