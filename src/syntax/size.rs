//! Measures a tree.

use super::tree::{Map, Node, Value};

/// A tree's size in the units of GitHub's limits.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub events: usize,
    /// Of keys and text alone, so less than the file's.
    pub bytes: usize,
    pub depth: usize,
}

impl Size {
    /// Of two trees side by side.
    pub fn plus(self, other: Self) -> Self {
        Self {
            events: self.events + other.events,
            bytes: self.bytes + other.bytes,
            depth: self.depth.max(other.depth),
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Map(map) => Self::of_map(map),
            Value::List(items) => Self::of_collection(Self::default(), items.iter()),
            scalar => Self {
                events: 1,
                bytes: scalar.as_str().map_or(1, str::len),
                depth: 0,
            },
        }
    }

    pub fn of_map(map: &Map) -> Self {
        let keys = Self {
            events: map.0.len(),
            bytes: map.keys().map(|key| key.len()).sum(),
            depth: 0,
        };
        Self::of_collection(keys, map.iter().map(|entry| &entry.node))
    }

    fn of_collection<'a>(keys: Self, children: impl Iterator<Item = &'a Node>) -> Self {
        let inside = children.map(|child| Self::of(child)).fold(keys, Self::plus);
        Self {
            events: inside.events + 2,
            depth: inside.depth + 1,
            ..inside
        }
    }
}
