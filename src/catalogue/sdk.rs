//! Systems that are built for from another.

use serde::Deserialize;

use super::table::Table;

/// A record of `sdks.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Sdk {
    pub name: String,
    pub hosts: String,
    pub os: String,
    pub xcode: String,
    pub cmake: String,
    pub rust: String,
    pub rust_arm64: String,
    pub archs: String,
    pub evidence: String,
}

pub static SDKS: Table<Sdk> = Table::new(include_str!("data/sdks.txt"));

impl Sdk {
    pub fn named(name: &str) -> Option<&'static Self> {
        SDKS.iter().find(|sdk| sdk.name == name)
    }

    /// Its `sdk` in `compilers.txt`. Apple's SDKs use the compilers of macOS.
    pub fn shelf(&self) -> &str {
        if self.xcode.is_empty() {
            &self.name
        } else {
            ""
        }
    }
}
