//! Sorts the keys of a matrix into those that something reads and those that nothing does.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::matrix_use::MatrixUse;
use super::reading::is_local_action;
use crate::config::keys;
use crate::expr::Access;
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map};

const SHORTEST_MISSPELLING: usize = 4;

pub struct UnreadKey {
    /// With dots between its parts.
    pub path: String,
    pub span: Span,
    /// Whether it shows in a check name, or `include` or `exclude` tests it.
    pub has_other_use: bool,
    /// The key, one letter away, that is read and that this cell lacks.
    pub meant: Option<Rc<str>>,
}

struct Survey<'a> {
    matrix: &'a MatrixUse<'a>,
    /// Each as far as its keys are written out.
    reads: IndexSet<Vec<Rc<str>>>,
    /// Keys, each with its table if it holds one.
    seen: FxHashSet<(Span, Option<Span>)>,
    reported: FxHashSet<Span>,
    unread: Vec<UnreadKey>,
}

/// Each place where such a key is written.
pub fn unread_keys(matrix: &MatrixUse) -> Vec<UnreadKey> {
    let mut survey = Survey {
        matrix,
        reads: IndexSet::default(),
        seen: FxHashSet::default(),
        reported: FxHashSet::default(),
        unread: Vec::new(),
    };
    matrix.each_read(|_, path, _| {
        survey
            .reads
            .insert(path.iter().map_while(Access::key).cloned().collect());
    });
    if matrix.actions.iter().any(|action| is_local_action(action))
        || survey.reads.iter().any(Vec::is_empty)
    {
        return Vec::new();
    }
    let mut previous: &[Entry] = &[];
    for &(cell, shown) in &matrix.cells {
        for (position, entry) in cell.iter().enumerate() {
            // Most keys are those of the cell before.
            if entry.node.is_collection()
                || previous
                    .get(position)
                    .is_none_or(|other| other.key_span != entry.key_span)
            {
                survey.visit(&[], entry, cell, position < shown);
            }
        }
        previous = &cell.0;
    }
    survey.unread
}

impl Survey<'_> {
    fn visit(&mut self, above: &[&str], entry: &Entry, table: &Map, is_shown: bool) {
        // A key that cells share through an axis is written once.
        if !self.seen.insert((
            entry.key_span,
            entry.node.is_collection().then_some(entry.node.span),
        )) {
            return;
        }
        let path = [above, &[&*entry.key]].concat();
        let agrees = |read: &&Vec<Rc<str>>| {
            read.iter()
                .zip(&path)
                .all(|(read, key)| same_text(read, key))
        };
        match self.reads.iter().filter(agrees).map(Vec::len).min() {
            Some(depth) if depth > path.len() && !self.matrix.is_named() => {
                if let Some(inner) = entry.node.as_map() {
                    inner
                        .iter()
                        .for_each(|child| self.visit(&path, child, inner, is_shown));
                }
            }
            None if self.reported.insert(entry.key_span) && !self.is_read_elsewhere(&entry.key) => {
                self.unread.push(UnreadKey {
                    path: path.join("."),
                    span: entry.key_span,
                    has_other_use: is_shown || self.is_tested(&path),
                    meant: self.meant(above, &entry.key, table),
                });
            }
            _ => {}
        }
    }

    /// Any word `KEY` after a dot or in quotes counts, which covers other templates, rules, `match` and `cover`.
    fn is_read_elsewhere(&self, key: &str) -> bool {
        let key = key.to_ascii_lowercase();
        let has_it = |text: String| {
            let is_read = |(at, _): (usize, &str)| {
                text[..at].ends_with(['.', '"', '\'', '['])
                    && !text[..at].ends_with("axes.")
                    && !text[..at].ends_with("defaults.")
            };
            text.match_indices(&key).any(is_read)
                || text.contains("(matrix)")
                || text.contains("match:")
        };
        self.matrix.is_named()
            && (catalogue_keys().any(|name| name == key)
                || self
                    .matrix
                    .sources
                    .iter()
                    .any(|source| has_it(source.text.to_ascii_lowercase())))
    }

    /// An axis may be there for `include` to attach values to.
    fn is_tested(&self, path: &[&str]) -> bool {
        self.matrix.declaration.is_some_and(|declaration| {
            let mut entries = declaration
                .include
                .iter()
                .chain(&declaration.exclude)
                .filter_map(|entry| entry.as_map());
            let is_axis = |table: &Map| table.find(path[0]).is_some();
            (is_axis(&declaration.axes)
                || declaration
                    .platforms
                    .iter()
                    .filter_map(|row| row.as_map())
                    .any(is_axis))
                && entries.any(|entry| entry.find(path[0]).is_some())
        })
    }

    fn meant(&self, above: &[&str], key: &str, table: &Map) -> Option<Rc<str>> {
        let beside = self.reads.iter().filter(|read| {
            read.iter()
                .zip(above)
                .all(|(read, key)| same_text(read, key))
        });
        let of_catalogue = catalogue_keys()
            .filter(|_| self.matrix.is_named())
            .map(Rc::from);
        let letters = |name: &str| {
            name.replace(|char: char| char.is_ascii_digit(), "")
                .to_lowercase()
        };
        let is_near = |real: &Rc<str>| {
            key.len().max(real.len()) >= SHORTEST_MISSPELLING
                && strsim::osa_distance(&letters(key), &letters(real)) == 1
                && table.find(real).is_none()
        };
        beside
            .filter_map(|read| read.get(above.len()).cloned())
            .chain(of_catalogue.filter(|real: &Rc<str>| {
                self.matrix
                    .cells
                    .iter()
                    .any(|(cell, _)| cell.find(real).is_some())
                    || real.len() > 6
            }))
            .find(is_near)
    }
}

pub fn catalogue_keys() -> impl Iterator<Item = &'static str> {
    keys::CELL.iter().chain(keys::TOOLCHAIN).map(|key| key.name)
}
