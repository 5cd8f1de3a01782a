//! What each command works out: new text for the sources, or a report. None touches a file or uses another.
//!
//! Terminal reports carry colour codes, which `cli` strips where they are not wanted.

pub mod adopt;
pub mod catalogue;
pub mod diff;
pub mod explain;
pub mod import;
pub mod init;
pub mod lint;
pub mod list;
pub mod run;
pub mod upgrade;
