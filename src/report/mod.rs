//! What `list`, `explain` and `diff` show. Each report is text; terminal reports carry colour codes, which the
//! command layer strips where they are not wanted.

pub mod changes;
pub mod changes_text;
pub mod explain;
pub mod graph;
pub mod grid;
pub mod inventory;
pub mod listing;
pub mod markup;
