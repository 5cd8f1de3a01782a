//! The finished workflow, as the generator makes it or a file holds it, and what can be asked of one.

pub mod changes;
pub mod expressions;
pub mod file;
pub mod header;
pub mod inventory;
pub mod job;
pub mod known_steps;
pub mod names;
pub mod needs;
pub mod pins;
pub mod reading;
pub mod selection;
pub mod single_job;
pub mod skipped_steps;
pub mod step;
pub mod summary;
pub mod uses_lines;
