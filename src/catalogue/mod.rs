//! What is known about runners and compilers, and what that makes of a cell.
//!
//! Everything comes from the files in `data/` and from `matrix.toml`: never from the clock or this machine.

pub mod compiler;
pub mod container;
pub mod fact_checks;
pub mod fact_paths;
pub mod facts;
pub mod family;
pub mod lookup;
pub mod offer;
pub mod order;
pub mod platform;
pub mod recipes;
pub mod refusal;
pub mod request;
pub mod resolve;
pub mod runner;
pub mod runners;
pub mod sdk;
pub mod setup;
pub mod system;
pub mod table;
pub mod target;
pub mod visual_studio;
pub mod vocabulary;
pub mod words;

#[cfg(test)]
mod tests;
