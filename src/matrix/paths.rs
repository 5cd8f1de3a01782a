//! Tells a `matrix.` path that only some cells have from one that none has.

use std::rc::Rc;

use crate::diagnostic::{Diagnostic, error};
use crate::expr::{Access, Expr};
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::Map;

pub struct MissingPath {
    /// Up to the first key that no cell has, joined by dots, as `optional` takes it.
    pub path: String,
    last_key: Rc<str>,
    /// The keys that cells do have there.
    alternatives: Vec<Rc<str>>,
}

pub fn find_missing<'a>(
    path: &[Access],
    cells: impl Iterator<Item = &'a Map> + Clone,
    optional: &[Rc<str>],
) -> Option<MissingPath> {
    let keys: Vec<&Rc<str>> = path.iter().map_while(Access::key).collect();
    // How many keys a cell has, and the table in which the next is missing.
    let follow = |cell: &'a Map| {
        let mut table = Some(cell);
        for (depth, key) in keys.iter().enumerate() {
            match table.and_then(|table| table.find(key)) {
                Some(node) if node.as_str().is_some() && node.has_expression() => break,
                Some(node) => table = node.as_map(),
                None => return (depth, table),
            }
        }
        (keys.len(), None)
    };
    if cells.clone().any(|cell| follow(cell).0 == keys.len()) {
        return None;
    }
    let depth = cells.clone().map(|cell| follow(cell).0).max().unwrap_or(0);
    let joined = |count: usize| {
        keys[..count]
            .iter()
            .map(|key| &***key)
            .collect::<Vec<_>>()
            .join(".")
    };
    if (depth + 1..=keys.len()).any(|count| {
        optional
            .iter()
            .any(|allowed| same_text(allowed, &joined(count)))
    }) {
        return None;
    }
    let tables = cells
        .map(follow)
        .filter(|(reached, _)| *reached == depth)
        .filter_map(|(_, table)| table);
    let alternatives: IndexSet<Rc<str>> = tables.flat_map(Map::keys).cloned().collect();
    let last_key = (*keys.get(depth)?).clone();
    Some(MissingPath {
        path: joined(depth + 1),
        last_key,
        alternatives: alternatives.into_iter().collect(),
    })
}

impl MissingPath {
    pub fn without_advice(&self, read: &Expr) -> Diagnostic {
        error(format!("no cell has `matrix.{}`", self.path))
            .word(read)
            .suggest(&self.last_key, &self.alternatives)
    }

    pub fn diagnostic(&self, read: &Expr) -> Diagnostic {
        self.without_advice(read).note(format!(
            "if it is meant to be null, give the matrix `optional = [\"{}\"]`",
            self.path
        ))
    }
}
