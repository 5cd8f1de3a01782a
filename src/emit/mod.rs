//! Turns planned instances into finished jobs, split or compact, and those into text.

pub mod anchors;
pub mod binding;
pub mod budget;
pub mod builder;
pub mod cache;
pub mod compact;
pub mod compact_instance;
pub mod dependencies;
pub mod file;
pub mod fold_job;
pub mod fold_steps;
pub mod group_scope;
pub mod instance_scope;
pub mod job_ids;
pub mod readers;
pub mod split;
pub mod text;
