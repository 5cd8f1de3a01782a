//! Reads what a step does: its commands, and the tools that they name.

pub mod facts;
pub mod purpose;
pub mod script;
pub mod script_facts;
pub mod tool_names;
