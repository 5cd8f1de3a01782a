//! What is known about runners and compilers, and what that makes of a cell.
//!
//! Everything comes from the files in `data/` and from `matrix.toml`: never from the clock or this machine.

pub mod choices;
pub mod compiler;
pub mod container;
pub mod cross;
pub mod cuda;
pub mod declared;
pub mod evidence;
pub mod fact_checks;
pub mod fact_paths;
pub mod facts;
pub mod family;
pub mod flags;
pub mod image;
pub mod lookup;
pub mod machine;
pub mod offer;
pub mod order;
pub mod platform;
pub mod preinstalled;
pub mod range;
pub mod recipes;
pub mod refusal;
pub mod repository;
pub mod request;
pub mod resolve;
pub mod rocm;
pub mod runner;
pub mod runners;
pub mod sanitizer;
pub mod sdk;
pub mod setup;
pub mod shortfall;
pub mod standard;
pub mod stock;
pub mod system;
pub mod table;
pub mod target;
pub mod triple;
pub mod visual_studio;
pub mod vocabulary;
pub mod words;
pub mod xcode;

#[cfg(test)]
mod tests;
