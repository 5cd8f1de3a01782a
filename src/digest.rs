//! Hashes that end up in committed files, and so must be the same on every machine and in every release.

use xxhash_rust::xxh64::Xxh64;

use crate::syntax::tree::Value;

pub struct Digest(Xxh64);

impl Digest {
    pub fn new() -> Self {
        Self(Xxh64::new(0))
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.update(&number.to_le_bytes());
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).0.update(text.as_bytes());
        self
    }

    /// The order of a map's keys does not count.
    pub fn value(&mut self, value: &Value) -> &mut Self {
        self.text(value.kind());
        match value {
            Value::List(items) => {
                for item in items.iter() {
                    self.value(item);
                }
                self.text("]")
            }
            Value::Map(map) => {
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_by_key(|entry| &entry.key);
                for entry in entries {
                    self.text(&entry.key).value(&entry.node);
                }
                self.text("}")
            }
            scalar => self.text(&scalar.to_text()),
        }
    }

    pub fn finish(&self) -> u64 {
        self.0.digest()
    }

    pub fn hex(&self, digits: usize) -> String {
        format!("{:016x}", self.finish())[..digits].to_owned()
    }
}
