//! Sanitizers, and where each works.

use serde::Deserialize;

use super::table::{Table, lists};

/// A record of `sanitizers.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
pub struct Sanitizer {
    pub name: &'static str,
    spellings: &'static str,
    excludes: &'static str,
    pub recovers: bool,
    pub families: &'static str,
    pub since: &'static str,
    pub systems: &'static str,
    pub archs: &'static str,
    pub qemu: bool,
    pub evidence: &'static str,
}

pub static SANITIZERS: Table<Sanitizer> = Table::new(include_str!("data/sanitizers.txt"));

impl Sanitizer {
    /// Its first record. `AddressSanitizer` is a spelling too.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = Some(name.trim_end_matches("sanitizer")).filter(|name| !name.is_empty())?;
        SANITIZERS
            .iter()
            .find(|sanitizer| sanitizer.name == name || lists(sanitizer.spellings, name))
    }

    /// Without abbreviations of two letters, which are one letter away from too many words.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.name]
            .into_iter()
            .chain(self.spellings.split(','))
            .filter(|name| name.len() > 2)
    }

    pub fn excludes(&self, other: &Self) -> bool {
        lists(self.excludes, other.name)
    }

    /// All its records.
    pub fn places(&self) -> impl Iterator<Item = &'static Self> {
        SANITIZERS.iter().filter(|record| record.name == self.name)
    }
}
