//! What a cell's values mean, however they spell its runner and architecture.

use rustc_hash::FxHashMap;

use crate::catalogue::lookup::Catalogue;
use crate::digest::Digest;
use crate::expr::Context;
use crate::syntax::tree::{Entry, Map, Value};

const PLACING_KEYS: [&str; 3] = ["os", "arch", "host"];

/// Equal for cells that mean the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Meaning(u64);

impl Meaning {
    /// For one value of an axis.
    pub fn of_word(word: &str) -> Self {
        Self(Digest::new().text(&word.to_lowercase()).finish())
    }
}

pub struct Meanings<'a> {
    catalogue: &'a Catalogue,
    /// By the values of the placing keys, of which a matrix has few different ones.
    places: FxHashMap<[Option<Value>; 3], u64>,
}

impl<'a> Meanings<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self {
            catalogue,
            places: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, values: &Map) -> Meaning {
        let is_placing = |entry: &&Entry| PLACING_KEYS.contains(&&*entry.key);
        let written = PLACING_KEYS.map(|key| values.get(key).map(|node| node.value.clone()));
        let place = *self.places.entry(written).or_insert_with(|| {
            place(
                Map(values.iter().filter(is_placing).cloned().collect()),
                self.catalogue,
            )
        });
        let others = values.iter().filter(|entry| !is_placing(entry));
        let digests =
            others.map(|entry| Digest::new().text(&entry.key).value(&entry.node).finish());
        // A sum, since the order of keys means nothing.
        Meaning(digests.fold(place, u64::wrapping_add))
    }
}

fn place(placing: Map, catalogue: &Catalogue) -> u64 {
    let mut digest = Digest::new();
    match &*catalogue.resolve(&placing) {
        Ok(platform) => {
            let arch = platform
                .fact(Context::Target, "arch")
                .unwrap_or(Value::Null);
            digest.text(&platform.machine.runner.label).value(&arch)
        }
        Err(_) => digest.value(&placing.into()),
    };
    digest.finish()
}
