//! Tests through the command line, grouped by feature. `.ci/live` has those that need other programs.

mod anchors;
mod bots;
mod catalogue;
mod compact;
mod docs;
mod errors;
mod examples;
mod files;
mod import;
mod init;
mod layout;
mod limits;
mod lock;
mod matrices;
mod misreads;
mod needs;
mod own_work;
mod project;
mod recipes;
mod reports;
mod sampling;
mod scheduler;
mod scheduling;
mod templates;
mod toolchains;
mod upgrade;
