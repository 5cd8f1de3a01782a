//! Tests through the command line, grouped by feature. `.ci/live` has those that need other programs.

mod bots;
mod catalogue;
mod compact;
mod docs;
mod errors;
mod examples;
mod files;
mod import;
mod init;
mod limits;
mod matrices;
mod needs;
mod project;
mod reports;
mod sampling;
mod templates;
mod upgrade;
