//! Asks the tree for a shape, and words the error for any other.

use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::caseless::{caseless, same_text};
use super::tree::{Entry, Map, Node, Value};
use crate::diagnostic::{Diagnostic, Outcome, error};

impl Node {
    pub fn mismatch(&self, what: &str, expected: &str) -> Diagnostic {
        error(format!("{what} must be {expected}, not {}", self.kind())).at(self.span)
    }

    pub fn expect_map(&self, what: &str) -> Outcome<&Map> {
        self.as_map()
            .ok_or_else(|| self.mismatch(what, "a table of keys and values"))
    }

    pub fn expect_text(&self, what: &str) -> Outcome<&Rc<str>> {
        if let Value::Text(text) = &self.value {
            Ok(text)
        } else {
            Err(self.mismatch(what, "text"))
        }
    }

    pub fn expect_bool(&self, what: &str) -> Outcome<bool> {
        if let Value::Bool(value) = self.value {
            Ok(value)
        } else {
            Err(self.mismatch(what, "`true` or `false`"))
        }
    }
}

impl Entry {
    pub fn unknown<S: AsRef<str>>(
        &self,
        place: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Diagnostic {
        error(format!("unknown key `{}` in {place}", self.key))
            .at(self.key_span)
            .suggest(&self.key, known)
    }
}

impl Map {
    /// GitHub refuses keys that differ only in case, in every map. See `TemplateReader.cs` in actions/runner.
    pub fn check_unique_keys(&self) -> Outcome<()> {
        const FEW: usize = 16;
        let clash = if self.0.len() <= FEW {
            self.iter().enumerate().find_map(|(at, entry)| {
                self.0[..at]
                    .iter()
                    .find(|earlier| same_text(&earlier.key, &entry.key))
                    .map(|earlier| (earlier, entry))
            })
        } else {
            let mut seen = FxHashMap::with_capacity_and_hasher(self.0.len(), FxBuildHasher);
            self.iter()
                .find_map(|entry| seen.insert(caseless(&entry.key), entry).zip(Some(entry)))
        };
        let Some((earlier, entry)) = clash else {
            return Ok(());
        };
        Err(error(format!("duplicate key `{}`", entry.key))
            .at(entry.key_span)
            .related(earlier.key_span, "first written here")
            .help("remove or rename one; GitHub ignores letter case in keys"))
    }
}
