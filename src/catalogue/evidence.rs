//! Where a record comes from, and how far it has been tried.

use serde::Deserialize;

use super::table::Table;

/// A record of `evidence.txt`.
#[derive(Deserialize)]
pub struct Evidence {
    pub name: String,
    pub tried: Tried,
    pub source: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tried {
    Run,
    Asked,
    Read,
    Reported,
    Unverified,
}

pub static EVIDENCE: Table<Evidence> = Table::new(include_str!("data/evidence.txt"));

impl Evidence {
    pub fn named(name: &str) -> Option<&'static Self> {
        EVIDENCE.iter().find(|evidence| evidence.name == name)
    }
}

impl Tried {
    pub fn name(self) -> &'static str {
        ["run", "asked", "read", "reported", "unverified"][self as usize]
    }
}
