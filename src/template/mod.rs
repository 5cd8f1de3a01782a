//! Reads a template: its jobs, steps and recipes, with every expression parsed and nothing yet filled in.

pub mod file;
pub mod gate;
pub mod graph;
pub mod ids;
pub mod job;
pub mod key_rules;
pub mod matching;
pub mod pattern;
pub mod recipe;
pub mod resources;
pub mod step;
pub mod strategy;
pub mod unknown_reads;
