//! Recipes: where they come from, and how a call becomes ordinary steps.

pub mod call;
pub mod guard;
pub mod inliner;
pub mod library;
pub mod plain_step;
pub mod step_ids;
